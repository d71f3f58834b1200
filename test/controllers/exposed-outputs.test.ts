import { expect, test } from "vitest";
import { checkOutputs } from "../../controller/controllers/operation/secrets/exposed-outputs.ts";

test("an output that holds a control plane's certificate key is not published as plain", () => {
  const certificateKey = "5f1c9e0b7a3d4c2e8b6a90d1f3e5c7b9a2d4f6081c3e5a7b9d0f2e4c6a8b1d3f";
  const generation = {
    spec: { secretInputs: [], env: [], inputs: {} },
    join: { token: "abcdef.0123456789abcdef", certificateKey },
    stackOutputs: {},
  };
  const outputs = { plain: { command: `kubeadm join --certificate-key ${certificateKey}`, zone: "a" }, sensitive: {} };
  const given = { module: { root: ".", files: [] }, variables: {}, secretNames: [] };
  expect(checkOutputs(outputs, generation as never, given as never, {}).exposed).toEqual(["command"]);
});
