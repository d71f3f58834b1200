/** The parts of a first config repo that depend on the template, as YAML under `spec`. */
export type Starter = {
  cluster?: string;
  stack?: { path: string; spec: string };
  pool: string;
  /** Those that the manifests name, with their keys. */
  secrets: Record<string, string[]>;
};

const KUBEADM = `join:
  kubeadm:
    endpoint: https://10.0.0.10:6443 # CHANGE: the API server, as new machines reach it`;

const AWS_ENV = `env:
  - { name: AWS_ACCESS_KEY_ID, secret: { name: aws, key: id } }
  - { name: AWS_SECRET_ACCESS_KEY, secret: { name: aws, key: secret } }`;
const AWS_SECRET = { aws: ["id", "secret"] };

/** No datasource can tell from an image's ID which images come after it, so a comment gives Renovate the search. */
function amiSearch(depName: string, owner: [filter: string, value: string], name: string): string {
  const filters = [{ Name: owner[0], Values: [owner[1]] }, { Name: "name", Values: [name] }, { region: "eu-west-1" }];
  return `# CHANGE: the owner, name and region of the images that Renovate may offer
  # repool-renovate: datasource=aws-machine-image depName=${depName} packageName=${JSON.stringify(filters)}`;
}

const AZURE_ENV = `env:
  - { name: ARM_TENANT_ID, secret: { name: azure, key: tenant } }
  - { name: ARM_CLIENT_ID, secret: { name: azure, key: id } }
  - { name: ARM_CLIENT_SECRET, secret: { name: azure, key: secret } }`;
const AZURE_SUBSCRIPTION = "01234567-89ab-cdef-0123-456789abcdef";

const GCP_ENV = `env:
  - { name: GOOGLE_CREDENTIALS, secret: { name: gcp, key: key.json } }`;

const HETZNER_ENV = `env:
  - { name: HCLOUD_TOKEN, secret: { name: hcloud, key: token } }`;

/** By the path of each built-in pool template. */
export const STARTERS = {
  "aws/pool": {
    cluster: KUBEADM,
    stack: {
      path: "aws/shared",
      spec: `inputs:
  region: eu-west-1 # CHANGE
  zones: [eu-west-1a, eu-west-1b, eu-west-1c] # CHANGE
  vpc_id: vpc-0123456789abcdef0 # CHANGE: the control plane's
  cidr: 10.0.64.0/20 # CHANGE: a free part of that VPC
  trusted_cidrs: [10.0.0.0/16] # CHANGE: the control plane, and your other nodes
${AWS_ENV}`,
    },
    pool: `inputs:
  ${amiSearch("ubuntu", ["owner-id", "099720109477"], "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-*")}
  ami: ami-0123456789abcdef0 # CHANGE: Ubuntu 22.04 or later, in the stack's region
  kubernetes_version: 1.34.3 # CHANGE: no newer than the control plane
  instance_type: m7i.large
${AWS_ENV}`,
    secrets: AWS_SECRET,
  },
  "aws/eks-pool": {
    pool: `inputs:
  region: eu-west-1 # CHANGE
  eks_cluster: prod # CHANGE: its name in EKS
  ${amiSearch("eks-node", ["owner-alias", "amazon"], "amazon-eks-node-al2023-x86_64-standard-1.34-v*")}
  ami: ami-0123456789abcdef0 # CHANGE: an EKS-optimized Amazon Linux 2023 image
  subnet_ids: [subnet-0123456789abcdef0] # CHANGE
  instance_profile: eks-nodes # CHANGE: one whose role may join the cluster, and is no managed group's
  instance_type: m7i.large
${AWS_ENV}`,
    secrets: AWS_SECRET,
  },
  "azure/pool": {
    cluster: KUBEADM,
    stack: {
      path: "azure/shared",
      spec: `inputs:
  subscription_id: ${AZURE_SUBSCRIPTION} # CHANGE
  resource_group: prod # CHANGE: the control plane's
  location: westeurope # CHANGE
  # CHANGE: the control plane's
  virtual_network_id: /subscriptions/${AZURE_SUBSCRIPTION}/resourceGroups/prod/providers/Microsoft.Network/virtualNetworks/prod
  cidr: 10.0.64.0/20 # CHANGE: a free part of that network
  trusted_cidrs: [10.0.0.0/16] # CHANGE: the control plane, and your other nodes
${AZURE_ENV}`,
    },
    pool: `inputs:
  image: Canonical:ubuntu-24_04-lts:server:24.04.202601010 # CHANGE: a version that "az vm image list --all" shows
  ssh_public_key: ssh-ed25519 AAAA # CHANGE
  kubernetes_version: 1.34.3 # CHANGE: no newer than the control plane
  vm_size: Standard_D2s_v5
${AZURE_ENV}`,
    secrets: { azure: ["tenant", "id", "secret"] },
  },
  "gcp/pool": {
    cluster: KUBEADM,
    stack: {
      path: "gcp/shared",
      spec: `inputs:
  project: my-project # CHANGE
  region: europe-west1 # CHANGE
  network: default # CHANGE: the control plane's
  cidr: 10.0.64.0/20 # CHANGE: a range that is free in that network. Let it into the control plane's firewall
  trusted_cidrs: [10.128.0.0/9] # CHANGE: the control plane, and your other nodes
${GCP_ENV}`,
    },
    pool: `inputs:
  image: projects/ubuntu-os-cloud/global/images/ubuntu-2404-noble-amd64-v20260101 # CHANGE: one that "gcloud compute images list" shows
  zones: [europe-west1-b, europe-west1-c, europe-west1-d] # CHANGE: in the stack's region
  kubernetes_version: 1.34.3 # CHANGE: no newer than the control plane
  machine_type: n2-standard-2
${GCP_ENV}`,
    secrets: { gcp: ["key.json"] },
  },
  "hetzner/pool": {
    cluster: KUBEADM,
    stack: {
      path: "hetzner/shared",
      spec: `inputs:
  network_id: 1234567 # CHANGE: the control plane's
  cidr: 10.0.64.0/24 # CHANGE: a free part of that network
  ssh_public_key: ssh-ed25519 AAAA # CHANGE
${HETZNER_ENV}`,
    },
    pool: `inputs:
  server_type: cx33
  locations: [fsn1, nbg1, hel1]
  kubernetes_version: 1.34.3 # CHANGE: no newer than the control plane
${HETZNER_ENV}`,
    secrets: { hcloud: ["token"] },
  },
  "typhoon/aws-workers": {
    pool: `inputs:
  region: eu-west-1 # CHANGE
  vpc_id: vpc-0123456789abcdef0 # CHANGE: the cluster module's vpc_id
  subnet_ids: [subnet-0123456789abcdef0] # CHANGE: its subnet_ids
  security_groups: [sg-0123456789abcdef0] # CHANGE: its worker_security_groups
  ssh_authorized_key: ssh-ed25519 AAAA # CHANGE
secretInputs:
  - { name: kubeconfig, secret: { name: typhoon, key: kubeconfig } }
${AWS_ENV}`,
    secrets: { ...AWS_SECRET, typhoon: ["kubeconfig"] },
  },
  "sandbox/pool": {
    pool: `inputs:
  machines_dir: /path/to/sandbox/machines # CHANGE: the directory "machines" of your sandbox`,
    secrets: {},
  },
} satisfies Record<string, Starter>;

/** Where each forge looks for the check, by the name of its example. */
export const CI_FILES = {
  github: ".github/workflows/repool.yaml",
  gitlab: ".gitlab-ci.yml",
  gitea: ".gitea/workflows/repool.yaml",
};
