// These suites share one control plane, which takes longer to start than most of them to run. Their order matters:
// the first needs a cluster that repool has never touched.
import "./control-plane/access.ts";
import "./control-plane/watches.ts";
import "./control-plane/nodes-and-pods.ts";
import "./control-plane/workloads.ts";
import "./control-plane/store.ts";
import "./control-plane/outputs-and-tokens.ts";
import "./control-plane/kubeadm-version.ts";
