import pLimit from "p-limit";
import type { Module } from "../../../api/config/template.ts";
import type { LostApply, SavedPlan, Stray, Workspace } from "../../../api/ports/engine.ts";
import type { EnginePreview } from "../../../api/ports/engine-preview.ts";
import type { Log, Redactor } from "../../../api/ports/log.ts";
import type { Outputs } from "../../../api/record/outputs.ts";
import { Failure } from "../../../base/failure.ts";
import { textsIn } from "../../../base/text.ts";
import { type Channel, fitsInFrame } from "./channel.ts";
import {
  decodeError,
  decodeModule,
  type FromRun,
  type OpenCall,
  type PreviewCall,
  type Reply,
  type RunMethods,
  type SentPlan,
  type ToRun,
} from "./protocol.ts";

export type RemoteOptions = {
  channel: Channel<ToRun, FromRun>;
  log: Log;
  redactor: Redactor;
  /** Why the connection has ended. Never rejects. */
  explainLoss(): Promise<Failure>;
  /** Never rejects. `mayBeApplying` if the connection ended before the pod had answered an apply. */
  onClose(mayBeApplying: boolean): Promise<void>;
};

export type RemoteRun = {
  open(call: OpenCall): Promise<Workspace>;
  preview(call: PreviewCall): Promise<EnginePreview>;
  /** Also for a run whose `open` has failed. */
  close(): Promise<void>;
};

/** The controller's side of a workspace in a pod. */
export function followRun({ channel, log, redactor, explainLoss, onClose }: RemoteOptions): RemoteRun {
  const oneAtATime = pLimit(1);
  let lost: LostApply | undefined;
  let onReply: ((reply: Reply) => void) | undefined;
  let onOutput: ((text: string) => void) | undefined;
  let frozen: Module | undefined;
  let mayBeApplying = false;
  let closed: Promise<void> | undefined;

  async function listen(): Promise<undefined> {
    for await (const message of channel.receive()) {
      if (Buffer.isBuffer(message)) break;
      if (message.kind === "reply") onReply?.(message);
      else if (message.kind === "output") onOutput?.(message.text);
      else if (message.kind === "secret") redactor.add(message.secret, message.lifetime);
      else log[message.level](message.message, message.fields);
    }
  }
  // A message that makes no sense ends the connection.
  const ended = listen().catch(() => undefined);

  function ask<Method extends keyof RunMethods>(
    method: Method,
    call: Parameters<RunMethods[Method]>[0],
    mayHoldSecrets?: unknown,
  ): Promise<Awaited<ReturnType<RunMethods[Method]>>> {
    return oneAtATime(async () => {
      if (!channel.isOpen) throw await explainLoss();
      // The pod shortens errors, and half a secret would not be recognised here. It is told only of its own.
      const secrets = textsIn(mayHoldSecrets).filter((text) => redactor.redact(text) !== text);
      const message: ToRun = { kind: "call", method, call, secrets };
      if (!fitsInFrame(message)) throw new Failure("EngineFailed", "The template and its modules are over 64 MiB.");
      const replied = new Promise<Reply>((resolve) => {
        onReply = resolve;
      });
      mayBeApplying = method === "apply";
      void channel.send(message);
      const reply = await Promise.race([replied, ended]);
      if (!reply) throw await explainLoss();
      [mayBeApplying, lost] = [false, reply.lost];
      if (reply.error) throw decodeError(reply.error);
      return reply.value as never;
    });
  }

  const saved = ({ plan, changes }: SentPlan): SavedPlan => ({
    changes,
    apply(creating, listener): Promise<void> {
      onOutput = listener;
      return ask("apply", { plan, creating, approvedAfter: channel.lastHeard });
    },
  });

  function close(): Promise<void> {
    closed ??= oneAtATime(() => {
      channel.close();
      return onClose(mayBeApplying);
    });
    return closed;
  }

  const open = async (call: OpenCall): Promise<Workspace> => ({
    engineVersion: await ask("open", call, [call.request.env, call.request.variables]),
    get lost(): LostApply | undefined {
      return lost;
    },
    async freeze(): Promise<Module> {
      frozen ??= decodeModule(await ask("freeze", {}));
      return frozen;
    },
    plan: (variables, mode, targets): Promise<SavedPlan> =>
      ask("plan", { variables, mode, targets }, variables).then(saved),
    findStrays: (variables): Promise<Stray[]> => ask("findStrays", { variables }, variables),
    planStrayRemoval: (variables, strays): Promise<SavedPlan> =>
      ask("planStrayRemoval", { variables, strays }, variables).then(saved),
    outputs: (): Promise<Outputs> => ask("outputs", {}),
    discard: (): Promise<void> => ask("discard", {}),
    close,
  });
  const preview = async (call: PreviewCall): Promise<EnginePreview> => {
    const found = await ask("preview", call, [call.request.env, call.request.variables]);
    return { ...found, module: decodeModule(found.module) };
  };
  return { open, preview, close };
}
