// Generated from schemas/*.json by `npm run generate`. Do not edit.
import type { Schema } from "./schema.ts";

export type Kind = "Cluster" | "NodePool" | "SharedStack";

export const SCHEMAS: Readonly<Record<Kind, Schema>> = {
  "Cluster": {
    "title": "Cluster",
    "description": "A Kubernetes cluster whose node pools repool manages.",
    "type": "object",
    "additionalProperties": false,
    "required": [
      "apiVersion",
      "kind",
      "metadata"
    ],
    "properties": {
      "$schema": {
        "description": "Where an editor finds this schema, in a JSON manifest. repool ignores it.",
        "type": "string"
      },
      "apiVersion": {
        "description": "The version of the manifest format.",
        "type": "string",
        "enum": [
          "repool.dev/v1alpha1"
        ]
      },
      "kind": {
        "description": "What this manifest describes.",
        "type": "string",
        "enum": [
          "Cluster"
        ]
      },
      "metadata": {
        "description": "What identifies the resource.",
        "type": "object",
        "additionalProperties": false,
        "required": [
          "name"
        ],
        "properties": {
          "name": {
            "title": "Name",
            "type": "string",
            "maxLength": 63,
            "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$",
            "patternErrorMessage": "must be a DNS label: lower-case letters, digits and \"-\", starting and ending with a letter or digit",
            "description": "The name by which pools refer to this cluster. A DNS label of at most 63 characters."
          },
          "labels": {
            "description": "Labels for your own tools. repool ignores them.",
            "type": "object",
            "additionalProperties": true
          },
          "annotations": {
            "description": "Annotations for your own tools. repool ignores them.",
            "type": "object",
            "additionalProperties": true
          }
        }
      },
      "spec": {
        "title": "ClusterSpec",
        "type": "object",
        "additionalProperties": false,
        "properties": {
          "connection": {
            "title": "Connection",
            "type": "object",
            "additionalProperties": false,
            "properties": {
              "context": {
                "description": "A context of the controller's kubeconfig.",
                "type": "string",
                "minLength": 1,
                "pattern": "^[^-\\x00-\\x1f][^\\x00-\\x1f]*$",
                "patternErrorMessage": "must be one line that does not start with \"-\""
              },
              "secret": {
                "title": "SecretKey",
                "description": "A kubeconfig in `repool-system` of that default cluster, offered by `--allow-kubeconfigs`.",
                "type": "object",
                "additionalProperties": false,
                "required": [
                  "name",
                  "key"
                ],
                "properties": {
                  "name": {
                    "description": "The Secret's name.",
                    "type": "string",
                    "maxLength": 253,
                    "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$",
                    "patternErrorMessage": "must be a Secret's name: lower-case letters, digits, \"-\" and \".\", with no namespace"
                  },
                  "key": {
                    "description": "The key in the Secret's data.",
                    "type": "string",
                    "maxLength": 253,
                    "pattern": "^[-._a-zA-Z0-9]+$",
                    "patternErrorMessage": "must be a Secret's key: letters, digits, \"-\", \"_\" and \".\""
                  }
                }
              }
            },
            "description": "Either `context` or `secret`. By default, the cluster that repool runs in, or else the current context."
          },
          "uid": {
            "description": "The UID of the cluster's `kube-system` namespace, by default the first one seen. repool refuses any other cluster.",
            "type": "string",
            "pattern": "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$",
            "patternErrorMessage": "must be a UID, as printed by: kubectl get namespace kube-system -o jsonpath='{.metadata.uid}'"
          },
          "restoreFrom": {
            "description": "The UID of a lost cluster that had this name. Its pools and stacks are taken over from its backup, once. It needs `uid`.",
            "type": "string",
            "pattern": "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$",
            "patternErrorMessage": "must be the old cluster's UID, which the WrongCluster message gives"
          },
          "suspend": {
            "description": "If true, every pool and stack of the cluster is suspended, as by its own `suspend`. `repool pause CLUSTER` needs no commit.",
            "type": "boolean",
            "default": false
          },
          "kubernetesVersion": {
            "description": "The input `kubernetes_version` of each pool and stack whose template declares it and whose manifest does not set it. A change upgrades the control plane, and then the workers.",
            "type": "string",
            "pattern": "^v?1\\.(0|[1-9][0-9]{0,2})(\\.(0|[1-9][0-9]{0,3}))?([-+][0-9A-Za-z.+-]{1,64})?$",
            "patternErrorMessage": "must be one Kubernetes version, such as 1.34.3, 1.34.3+k3s1 or, for EKS, 1.34"
          },
          "join": {
            "description": "How new nodes join, if templates do not arrange that themselves.",
            "type": "object",
            "additionalProperties": false,
            "required": [
              "kubeadm"
            ],
            "properties": {
              "kubeadm": {
                "description": "Gives templates that declare `repool_join` a bootstrap token, valid only while nodes are expected.",
                "type": "object",
                "additionalProperties": false,
                "properties": {
                  "endpoint": {
                    "description": "The API server's URL, as new nodes reach it. By default it is the one in the ConfigMap `kube-public/cluster-info`, and for `repool create` a stack's output `api_endpoint`.",
                    "type": "string",
                    "minLength": 1,
                    "pattern": "^https://(\\[[0-9a-fA-F:]+\\]|[A-Za-z0-9.-]+)(:\\d{1,5})?/?$",
                    "patternErrorMessage": "must be a URL such as https://api.example.com:6443, with no path"
                  },
                  "certificatesSecret": {
                    "description": "For a control-plane pool: the Secret in `repool-system` with the cluster's CAs and their keys, offered by `--allow-secrets`.",
                    "type": "string",
                    "maxLength": 253,
                    "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$",
                    "patternErrorMessage": "must be a Secret's name: lower-case letters, digits, \"-\" and \".\", with no namespace"
                  }
                }
              }
            }
          },
          "state": {
            "title": "StateSpec",
            "type": "object",
            "additionalProperties": false,
            "required": [
              "backend"
            ],
            "properties": {
              "backend": {
                "description": "The backend's type, such as `s3`.",
                "type": "string",
                "minLength": 1,
                "pattern": "^[a-z][a-z0-9_]*$",
                "patternErrorMessage": "must be a backend's type, such as s3, gcs or pg"
              },
              "config": {
                "description": "The backend's settings. Credentials belong in each pool's `env`.",
                "type": "object",
                "additionalProperties": true,
                "default": {}
              }
            },
            "description": "Where new generations keep their state, by default in Secrets. Existing ones keep their backend."
          },
          "prometheus": {
            "title": "PrometheusSpec",
            "type": "object",
            "additionalProperties": false,
            "required": [
              "url"
            ],
            "properties": {
              "url": {
                "description": "Its address as the controller reaches it, without `/api/v1` or credentials.",
                "type": "string",
                "maxLength": 2048,
                "pattern": "^https?://[^\\s/?#@]+(/[^\\s?#]*)?$",
                "patternErrorMessage": "must be a URL such as http://prometheus.monitoring:9090, with no credentials or query"
              },
              "headers": {
                "description": "HTTP headers to send, such as `Authorization` or `X-Scope-OrgID`. Each has either `value` or `secret`.",
                "type": "array",
                "default": [],
                "maxItems": 20,
                "items": {
                  "type": "object",
                  "additionalProperties": false,
                  "required": [
                    "name"
                  ],
                  "properties": {
                    "name": {
                      "description": "The header's name.",
                      "type": "string",
                      "pattern": "^[A-Za-z0-9][-A-Za-z0-9_]*$",
                      "patternErrorMessage": "must be a header's name: letters, digits, \"-\" and \"_\""
                    },
                    "value": {
                      "description": "The value itself. It is in git, so never use this for a secret.",
                      "type": "string",
                      "pattern": "^[ -~]*$",
                      "patternErrorMessage": "must be one line of ASCII"
                    },
                    "secret": {
                      "title": "SecretKey",
                      "description": "A Secret in the managed cluster's `repool-system`, offered by `--allow-secrets`.",
                      "type": "object",
                      "additionalProperties": false,
                      "required": [
                        "name",
                        "key"
                      ],
                      "properties": {
                        "name": {
                          "description": "The Secret's name.",
                          "type": "string",
                          "maxLength": 253,
                          "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$",
                          "patternErrorMessage": "must be a Secret's name: lower-case letters, digits, \"-\" and \".\", with no namespace"
                        },
                        "key": {
                          "description": "The key in the Secret's data.",
                          "type": "string",
                          "maxLength": 253,
                          "pattern": "^[-._a-zA-Z0-9]+$",
                          "patternErrorMessage": "must be a Secret's key: letters, digits, \"-\", \"_\" and \".\""
                        }
                      }
                    }
                  }
                }
              }
            },
            "description": "The server that answers the pools' metric gates."
          },
          "maxConcurrentRollouts": {
            "description": "How many pools may roll at once, not counting first builds and scaling.",
            "type": "integer",
            "minimum": 1,
            "default": 1
          },
          "windows": {
            "description": "When rollouts and changes to stacks may begin, by default at any time.",
            "type": "array",
            "default": [],
            "maxItems": 100,
            "items": {
              "title": "Window",
              "type": "object",
              "additionalProperties": false,
              "required": [
                "start",
                "duration"
              ],
              "properties": {
                "start": {
                  "description": "A cron expression for when it opens, such as `0 2 * * 6`.",
                  "type": "string",
                  "minLength": 1,
                  "maxLength": 256
                },
                "duration": {
                  "title": "Duration",
                  "type": "string",
                  "maxLength": 32,
                  "pattern": "^(\\d+(\\.\\d+)?(ms|s|m|h|d))+$",
                  "patternErrorMessage": "must be a duration such as 90s, 15m or 1h30m (the units are ms, s, m, h and d)",
                  "description": "How long it stays open."
                },
                "timeZone": {
                  "description": "An IANA time zone, such as `Europe/Berlin`.",
                  "type": "string",
                  "minLength": 1,
                  "default": "UTC"
                }
              }
            }
          },
          "drift": {
            "description": "The scheduled plan that reports what has changed outside git. It is never applied.",
            "type": "object",
            "additionalProperties": false,
            "default": {},
            "properties": {
              "enabled": {
                "description": "If false, no such plan runs.",
                "type": "boolean",
                "default": true
              },
              "schedule": {
                "description": "A cron expression. The pools are spread over the hour that follows.",
                "type": "string",
                "minLength": 1,
                "default": "0 3 * * *",
                "maxLength": 256
              },
              "timeZone": {
                "description": "An IANA time zone, such as `Europe/Berlin`.",
                "type": "string",
                "minLength": 1,
                "default": "UTC"
              }
            }
          }
        },
        "description": "How to manage the cluster. Every field is optional.",
        "default": {}
      }
    }
  },
  "NodePool": {
    "title": "NodePool",
    "description": "A set of identical nodes, built from a template and replaced blue/green when that changes.",
    "type": "object",
    "additionalProperties": false,
    "required": [
      "apiVersion",
      "kind",
      "metadata",
      "spec"
    ],
    "properties": {
      "$schema": {
        "description": "Where an editor finds this schema, in a JSON manifest. repool ignores it.",
        "type": "string"
      },
      "apiVersion": {
        "description": "The version of the manifest format.",
        "type": "string",
        "enum": [
          "repool.dev/v1alpha1"
        ]
      },
      "kind": {
        "description": "What this manifest describes.",
        "type": "string",
        "enum": [
          "NodePool"
        ]
      },
      "metadata": {
        "description": "What identifies the resource.",
        "type": "object",
        "additionalProperties": false,
        "required": [
          "name"
        ],
        "properties": {
          "name": {
            "title": "Name",
            "type": "string",
            "maxLength": 63,
            "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$",
            "patternErrorMessage": "must be a DNS label: lower-case letters, digits and \"-\", starting and ending with a letter or digit",
            "description": "A DNS label of at most 63 characters, unique within its cluster. It identifies the pool, so the file may move. To change it, set `movedFrom`."
          },
          "labels": {
            "description": "Labels for your own tools. repool ignores them.",
            "type": "object",
            "additionalProperties": true
          },
          "annotations": {
            "description": "Annotations for your own tools. repool ignores them.",
            "type": "object",
            "additionalProperties": true
          }
        }
      },
      "spec": {
        "title": "NodePoolSpec",
        "type": "object",
        "additionalProperties": false,
        "required": [
          "cluster",
          "template"
        ],
        "properties": {
          "cluster": {
            "title": "Name",
            "type": "string",
            "maxLength": 63,
            "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$",
            "patternErrorMessage": "must be a DNS label: lower-case letters, digits and \"-\", starting and ending with a letter or digit",
            "description": "The name of the Cluster that the nodes join."
          },
          "movedFrom": {
            "title": "MovedFrom",
            "type": "object",
            "additionalProperties": false,
            "properties": {
              "name": {
                "title": "Name",
                "type": "string",
                "maxLength": 63,
                "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$",
                "patternErrorMessage": "must be a DNS label: lower-case letters, digits and \"-\", starting and ending with a letter or digit",
                "description": "The name that it had. By default, its present one."
              },
              "cluster": {
                "title": "Name",
                "type": "string",
                "maxLength": 63,
                "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$",
                "patternErrorMessage": "must be a DNS label: lower-case letters, digits and \"-\", starting and ending with a letter or digit",
                "description": "The Cluster that it had, which must be the same Kubernetes cluster. By default, its present one."
              }
            },
            "description": "What the pool was called before. It takes over the machines of that pool, and none is replaced."
          },
          "role": {
            "description": "`ControlPlane` nodes each run etcd and an API server, and are replaced one at a time. It cannot change.",
            "type": "string",
            "enum": [
              "Worker",
              "ControlPlane"
            ],
            "default": "Worker"
          },
          "count": {
            "description": "How many nodes the pool has. Give either this or `autoscaling`.",
            "type": "integer",
            "minimum": 0,
            "maximum": 1000
          },
          "autoscaling": {
            "description": "Leaves a cloud group's size to the cluster autoscaler.",
            "type": "object",
            "additionalProperties": false,
            "required": [
              "min",
              "max"
            ],
            "properties": {
              "min": {
                "description": "The fewest nodes, and the size of the first build.",
                "type": "integer",
                "minimum": 0,
                "maximum": 1000
              },
              "max": {
                "description": "The most nodes.",
                "type": "integer",
                "minimum": 0,
                "maximum": 1000
              }
            }
          },
          "template": {
            "title": "TemplateSpec",
            "type": "object",
            "additionalProperties": false,
            "properties": {
              "repository": {
                "description": "The address of an allowed git repo, without credentials. By default, `--default-templates` or else the built-in templates.",
                "type": "string",
                "minLength": 1
              },
              "path": {
                "description": "The module's directory, from the repository's root.",
                "type": "string",
                "default": "."
              },
              "tag": {
                "description": "A git tag. The pool does not follow it if it moves.",
                "type": "string",
                "minLength": 1
              },
              "commit": {
                "description": "A full commit hash. With `tag` too, the two must agree.",
                "type": "string",
                "pattern": "^[0-9a-fA-F]{40}$",
                "patternErrorMessage": "must be a full commit hash of 40 hex digits: an abbreviated one cannot be fetched and may become ambiguous (git rev-parse prints the full one)"
              },
              "branch": {
                "description": "A git branch, whose tip the pool follows.",
                "type": "string",
                "minLength": 1
              },
              "semver": {
                "description": "A version range, such as `^1.4`. The pool follows the highest tag that matches.",
                "type": "string",
                "minLength": 1,
                "maxLength": 256
              }
            },
            "description": "The root module that builds the machines. Give one of `tag`, `branch`, `semver` and `commit`, or `tag` with `commit`, or none to follow repool's release."
          },
          "inputs": {
            "description": "Values for the template's variables, other than `repool`, `repool_join` and `repool_secrets`. A change rolls the pool.",
            "type": "object",
            "default": {},
            "propertyNames": {
              "title": "VariableName",
              "type": "string",
              "pattern": "^[A-Za-z_][-A-Za-z0-9_]*$",
              "patternErrorMessage": "must be a variable's name: a letter or \"_\", then letters, digits, \"_\" and \"-\""
            },
            "additionalProperties": true
          },
          "secretInputs": {
            "description": "Variables whose values come from Secrets, read once for each generation. Adding or removing a name rolls the pool; a new value does not.",
            "type": "array",
            "default": [],
            "items": {
              "title": "SecretInput",
              "type": "object",
              "additionalProperties": false,
              "required": [
                "name",
                "secret"
              ],
              "properties": {
                "name": {
                  "title": "VariableName",
                  "type": "string",
                  "pattern": "^[A-Za-z_][-A-Za-z0-9_]*$",
                  "patternErrorMessage": "must be a variable's name: a letter or \"_\", then letters, digits, \"_\" and \"-\"",
                  "description": "The template's variable."
                },
                "secret": {
                  "title": "SecretKey",
                  "description": "A Secret in the managed cluster's `repool-system`, offered by `--allow-secrets`.",
                  "type": "object",
                  "additionalProperties": false,
                  "required": [
                    "name",
                    "key"
                  ],
                  "properties": {
                    "name": {
                      "description": "The Secret's name.",
                      "type": "string",
                      "maxLength": 253,
                      "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$",
                      "patternErrorMessage": "must be a Secret's name: lower-case letters, digits, \"-\" and \".\", with no namespace"
                    },
                    "key": {
                      "description": "The key in the Secret's data.",
                      "type": "string",
                      "maxLength": 253,
                      "pattern": "^[-._a-zA-Z0-9]+$",
                      "patternErrorMessage": "must be a Secret's key: letters, digits, \"-\", \"_\" and \".\""
                    }
                  }
                }
              }
            }
          },
          "env": {
            "description": "The engine's environment variables, read for each run. Each has one of `secret`, `value`, `file` and `inherit`.",
            "type": "array",
            "default": [],
            "items": {
              "title": "EnvVariable",
              "type": "object",
              "additionalProperties": false,
              "required": [
                "name"
              ],
              "properties": {
                "name": {
                  "description": "The variable's name.",
                  "type": "string",
                  "pattern": "^[A-Za-z_][-A-Za-z0-9_.]*$",
                  "patternErrorMessage": "must be an environment variable's name: a letter or \"_\", then letters, digits, \"_\", \"-\" and \".\""
                },
                "secret": {
                  "title": "SecretKey",
                  "description": "A Secret, as for `secretInputs`.",
                  "type": "object",
                  "additionalProperties": false,
                  "required": [
                    "name",
                    "key"
                  ],
                  "properties": {
                    "name": {
                      "description": "The Secret's name.",
                      "type": "string",
                      "maxLength": 253,
                      "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$",
                      "patternErrorMessage": "must be a Secret's name: lower-case letters, digits, \"-\" and \".\", with no namespace"
                    },
                    "key": {
                      "description": "The key in the Secret's data.",
                      "type": "string",
                      "maxLength": 253,
                      "pattern": "^[-._a-zA-Z0-9]+$",
                      "patternErrorMessage": "must be a Secret's key: letters, digits, \"-\", \"_\" and \".\""
                    }
                  }
                },
                "value": {
                  "description": "The value itself. It is in git, so never use this for a secret.",
                  "type": "string",
                  "pattern": "^[^\\x00]*$",
                  "patternErrorMessage": "must not hold a NUL character"
                },
                "file": {
                  "description": "Takes the value from a file on the controller's machine.",
                  "type": "string",
                  "minLength": 1,
                  "pattern": "^[^-\\x00-\\x1f][^\\x00-\\x1f]*$",
                  "patternErrorMessage": "must be one line that does not start with \"-\""
                },
                "inherit": {
                  "description": "If true, takes the value of the controller's own variable of this name.",
                  "type": "boolean"
                }
              }
            }
          },
          "uses": {
            "description": "The SharedStacks whose outputs the template gets.",
            "type": "array",
            "default": [],
            "items": {
              "title": "Name",
              "type": "string",
              "maxLength": 63,
              "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$",
              "patternErrorMessage": "must be a DNS label: lower-case letters, digits and \"-\", starting and ending with a letter or digit"
            }
          },
          "labels": {
            "description": "Labels to patch onto the Nodes, other than `repool.dev/` keys and control-plane roles.",
            "type": "object",
            "default": {},
            "propertyNames": {
              "title": "QualifiedName",
              "type": "string",
              "pattern": "^((?=[^/]{1,253}/)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$",
              "patternErrorMessage": "must be a Kubernetes key: an optional lower-case DNS prefix and \"/\", then at most 63 letters, digits, \"-\", \"_\" and \".\", starting and ending with a letter or digit"
            },
            "additionalProperties": {
              "title": "LabelValue",
              "type": "string",
              "pattern": "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$",
              "patternErrorMessage": "must be at most 63 letters, digits, \"-\", \"_\" and \".\", starting and ending with a letter or digit"
            }
          },
          "annotations": {
            "description": "Annotations to patch onto the Nodes. Of the `repool.dev/` keys, only `repool.dev/data` is allowed.",
            "type": "object",
            "default": {},
            "propertyNames": {
              "title": "QualifiedName",
              "type": "string",
              "pattern": "^((?=[^/]{1,253}/)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$",
              "patternErrorMessage": "must be a Kubernetes key: an optional lower-case DNS prefix and \"/\", then at most 63 letters, digits, \"-\", \"_\" and \".\", starting and ending with a letter or digit"
            },
            "additionalProperties": {
              "type": "string"
            }
          },
          "taints": {
            "description": "Taints to patch onto the Nodes. Changing a `NoExecute` taint rolls the pool instead, to respect budgets.",
            "type": "array",
            "default": [],
            "items": {
              "title": "Taint",
              "type": "object",
              "additionalProperties": false,
              "required": [
                "key",
                "effect"
              ],
              "properties": {
                "key": {
                  "title": "QualifiedName",
                  "type": "string",
                  "pattern": "^((?=[^/]{1,253}/)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$",
                  "patternErrorMessage": "must be a Kubernetes key: an optional lower-case DNS prefix and \"/\", then at most 63 letters, digits, \"-\", \"_\" and \".\", starting and ending with a letter or digit",
                  "description": "The taint's key, outside `repool.dev/`."
                },
                "value": {
                  "title": "LabelValue",
                  "type": "string",
                  "pattern": "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$",
                  "patternErrorMessage": "must be at most 63 letters, digits, \"-\", \"_\" and \".\", starting and ending with a letter or digit",
                  "description": "The taint's value.",
                  "default": ""
                },
                "effect": {
                  "description": "What happens to pods that do not tolerate the taint.",
                  "type": "string",
                  "enum": [
                    "NoSchedule",
                    "PreferNoSchedule",
                    "NoExecute"
                  ]
                }
              }
            }
          },
          "engine": {
            "description": "The program that applies the template.",
            "type": "object",
            "additionalProperties": false,
            "default": {},
            "properties": {
              "name": {
                "title": "EngineName",
                "type": "string",
                "enum": [
                  "opentofu",
                  "terraform"
                ],
                "description": "`opentofu` runs `tofu`, and `terraform` runs `terraform`. A change rolls the pool.",
                "default": "opentofu"
              },
              "version": {
                "description": "A version range for new generations, such as `>=1.8`.",
                "type": "string",
                "minLength": 1,
                "maxLength": 256
              }
            }
          },
          "rollout": {
            "title": "RolloutSpec",
            "type": "object",
            "additionalProperties": false,
            "properties": {
              "joinTimeout": {
                "title": "Duration",
                "type": "string",
                "maxLength": 32,
                "pattern": "^(\\d+(\\.\\d+)?(ms|s|m|h|d))+$",
                "patternErrorMessage": "must be a duration such as 90s, 15m or 1h30m (the units are ms, s, m, h and d)",
                "description": "How long a new machine has to become a Ready node before it is replaced.",
                "default": "15m"
              },
              "minReady": {
                "title": "Duration",
                "type": "string",
                "maxLength": 32,
                "pattern": "^(\\d+(\\.\\d+)?(ms|s|m|h|d))+$",
                "patternErrorMessage": "must be a duration such as 90s, 15m or 1h30m (the units are ms, s, m, h and d)",
                "description": "How long new nodes must stay Ready before workloads move onto them.",
                "default": "10s"
              },
              "healthTimeout": {
                "title": "Duration",
                "type": "string",
                "maxLength": 32,
                "pattern": "^(\\d+(\\.\\d+)?(ms|s|m|h|d))+$",
                "patternErrorMessage": "must be a duration such as 90s, 15m or 1h30m (the units are ms, s, m, h and d)",
                "description": "How long a moved workload has to become Ready again before the pool goes back.",
                "default": "10m"
              },
              "loadBalancerDelay": {
                "title": "Duration",
                "type": "string",
                "maxLength": 32,
                "pattern": "^(\\d+(\\.\\d+)?(ms|s|m|h|d))+$",
                "patternErrorMessage": "must be a duration such as 90s, 15m or 1h30m (the units are ms, s, m, h and d)",
                "description": "How long load balancers get to forget a node before its pods move.",
                "default": "5s"
              },
              "deregistrationDelay": {
                "title": "Duration",
                "type": "string",
                "maxLength": 32,
                "pattern": "^(\\d+(\\.\\d+)?(ms|s|m|h|d))+$",
                "patternErrorMessage": "must be a duration such as 90s, 15m or 1h30m (the units are ms, s, m, h and d)",
                "description": "How long a machine is kept after its node has left the load balancers, if the cluster has a Service of type `LoadBalancer` or `NodePort`.",
                "default": "3m"
              },
              "singleReplica": {
                "description": "How a single replica moves. `Surge` starts a second pod first where it can, `Evict` accepts a gap, and `Wait` blocks until someone moves it.",
                "type": "string",
                "enum": [
                  "Surge",
                  "Evict",
                  "Wait"
                ],
                "default": "Surge"
              },
              "soak": {
                "title": "Duration",
                "type": "string",
                "maxLength": 32,
                "pattern": "^(\\d+(\\.\\d+)?(ms|s|m|h|d))+$",
                "patternErrorMessage": "must be a duration such as 90s, 15m or 1h30m (the units are ms, s, m, h and d)",
                "description": "How long the drained machines are kept after the last pod has moved. If workloads fail on the new nodes meanwhile, the pool goes back.",
                "default": "5m"
              },
              "canary": {
                "description": "If true, one new machine takes one node's pods and passes the soak before the rest are built. It needs `unit: machine`.",
                "type": "boolean",
                "default": false
              },
              "maxSurge": {
                "title": "Amount",
                "type": [
                  "integer",
                  "string"
                ],
                "minimum": 0,
                "maximum": 1000,
                "pattern": "^\\d{1,4}%?$",
                "patternErrorMessage": "must be a number of nodes, or a percentage such as 25%",
                "description": "How many machines may exist beyond `count`, rounded up. Less than `100%` rolls in waves, and needs `unit: machine`.",
                "default": "100%"
              },
              "maxUnavailable": {
                "title": "Amount",
                "type": [
                  "integer",
                  "string"
                ],
                "minimum": 0,
                "maximum": 1000,
                "pattern": "^\\d{1,4}%?$",
                "patternErrorMessage": "must be a number of nodes, or a percentage such as 25%",
                "description": "How many nodes may be out of service before their replacements are Ready. A percentage is rounded down, but to at least 1 if there is no surge.",
                "default": 0
              },
              "etcdSnapshot": {
                "description": "If false, a control-plane pool changes its members without first pushing an encrypted snapshot of etcd to git.",
                "type": "boolean",
                "default": true
              },
              "maxDrainingNodes": {
                "description": "How many nodes may lose pods at once, for storage that keeps its replicas on the nodes. By default all of them.",
                "type": "integer",
                "minimum": 1
              },
              "forceAfter": {
                "title": "Duration",
                "type": "string",
                "maxLength": 32,
                "pattern": "^(\\d+(\\.\\d+)?(ms|s|m|h|d))+$",
                "patternErrorMessage": "must be a duration such as 90s, 15m or 1h30m (the units are ms, s, m, h and d)",
                "description": "How long a drain may take before the remaining pods are deleted, despite budgets and annotations. By default nothing is forced."
              },
              "gates": {
                "description": "Checks that a rollout must pass.",
                "type": "object",
                "additionalProperties": false,
                "default": {},
                "properties": {
                  "beforeDrain": {
                    "title": "Gate",
                    "type": "object",
                    "additionalProperties": false,
                    "properties": {
                      "manual": {
                        "description": "If true, waits for `repool approve`, or for `approved` to name the new generation.",
                        "type": "boolean",
                        "default": false
                      },
                      "approved": {
                        "description": "The one generation that may pass this manual gate.",
                        "type": "string",
                        "minLength": 1
                      },
                      "job": {
                        "title": "KubernetesObject",
                        "type": "object",
                        "additionalProperties": true,
                        "description": "The `spec` of a Job that must succeed in `repool-system`. Its containers get `REPOOL_CLUSTER`, `REPOOL_POOL` and `REPOOL_GENERATION`."
                      }
                    },
                    "description": "Passed once the new nodes serve, before any old one is cordoned."
                  },
                  "beforeDestroy": {
                    "title": "Gate",
                    "type": "object",
                    "additionalProperties": false,
                    "properties": {
                      "manual": {
                        "description": "If true, waits for `repool approve`, or for `approved` to name the new generation.",
                        "type": "boolean",
                        "default": false
                      },
                      "approved": {
                        "description": "The one generation that may pass this manual gate.",
                        "type": "string",
                        "minLength": 1
                      },
                      "job": {
                        "title": "KubernetesObject",
                        "type": "object",
                        "additionalProperties": true,
                        "description": "The `spec` of a Job that must succeed in `repool-system`. Its containers get `REPOOL_CLUSTER`, `REPOOL_POOL` and `REPOOL_GENERATION`."
                      }
                    },
                    "description": "Passed after the drain and the soak, before the old machines are destroyed."
                  },
                  "metrics": {
                    "description": "Queries to the Cluster's `prometheus`, which must stay within their limits through every soak.",
                    "type": "array",
                    "default": [],
                    "maxItems": 20,
                    "items": {
                      "title": "MetricGate",
                      "type": "object",
                      "additionalProperties": false,
                      "required": [
                        "name",
                        "query"
                      ],
                      "properties": {
                        "name": {
                          "title": "Name",
                          "type": "string",
                          "maxLength": 63,
                          "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$",
                          "patternErrorMessage": "must be a DNS label: lower-case letters, digits and \"-\", starting and ending with a letter or digit",
                          "description": "What the status calls it."
                        },
                        "query": {
                          "description": "A PromQL query. `$nodes` stands for a regular expression that matches the names of the new nodes.",
                          "type": "string",
                          "minLength": 1,
                          "maxLength": 4096
                        },
                        "min": {
                          "description": "The lowest value that any series may have.",
                          "type": "number"
                        },
                        "max": {
                          "description": "The highest value that any series may have.",
                          "type": "number"
                        },
                        "minRatio": {
                          "description": "The lowest average, as a multiple of what the old nodes had before their drain.",
                          "type": "number",
                          "minimum": 0
                        },
                        "maxRatio": {
                          "description": "The highest average, as a multiple of what the old nodes had before their drain.",
                          "type": "number",
                          "minimum": 0
                        },
                        "for": {
                          "title": "Duration",
                          "type": "string",
                          "maxLength": 32,
                          "pattern": "^(\\d+(\\.\\d+)?(ms|s|m|h|d))+$",
                          "patternErrorMessage": "must be a duration such as 90s, 15m or 1h30m (the units are ms, s, m, h and d)",
                          "description": "How long it may be past a limit before the pool goes back.",
                          "default": "1m"
                        }
                      }
                    }
                  }
                }
              },
              "after": {
                "description": "Pools that must be Ready with a change before this pool rolls to it.",
                "type": "array",
                "default": [],
                "items": {
                  "title": "Upstream",
                  "type": "object",
                  "additionalProperties": false,
                  "required": [
                    "pool"
                  ],
                  "properties": {
                    "cluster": {
                      "title": "Name",
                      "type": "string",
                      "maxLength": 63,
                      "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$",
                      "patternErrorMessage": "must be a DNS label: lower-case letters, digits and \"-\", starting and ending with a letter or digit",
                      "description": "Its Cluster. By default, this pool's."
                    },
                    "pool": {
                      "title": "Name",
                      "type": "string",
                      "maxLength": 63,
                      "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$",
                      "patternErrorMessage": "must be a DNS label: lower-case letters, digits and \"-\", starting and ending with a letter or digit",
                      "description": "Its name."
                    },
                    "for": {
                      "title": "Duration",
                      "type": "string",
                      "maxLength": 32,
                      "pattern": "^(\\d+(\\.\\d+)?(ms|s|m|h|d))+$",
                      "patternErrorMessage": "must be a duration such as 90s, 15m or 1h30m (the units are ms, s, m, h and d)",
                      "description": "How long it must have been Ready with that change.",
                      "default": "0s"
                    }
                  }
                }
              }
            },
            "description": "How new nodes take over from old ones.",
            "default": {}
          },
          "healing": {
            "description": "How nodes that stay NotReady, have vanished or are about to go are replaced.",
            "type": "object",
            "additionalProperties": false,
            "default": {},
            "properties": {
              "enabled": {
                "description": "If false, such nodes are only reported, except for the new machines of a rollout.",
                "type": "boolean",
                "default": true
              },
              "after": {
                "title": "Duration",
                "type": "string",
                "maxLength": 32,
                "pattern": "^(\\d+(\\.\\d+)?(ms|s|m|h|d))+$",
                "patternErrorMessage": "must be a duration such as 90s, 15m or 1h30m (the units are ms, s, m, h and d)",
                "description": "How long a node must be down before it is replaced.",
                "default": "10m"
              },
              "maxUnhealthy": {
                "title": "Amount",
                "type": [
                  "integer",
                  "string"
                ],
                "minimum": 0,
                "maximum": 1000,
                "pattern": "^\\d{1,4}%?$",
                "patternErrorMessage": "must be a number of nodes, or a percentage such as 25%",
                "description": "When more nodes than this are down, the network is suspected and none is replaced. A percentage is rounded down, but to no less than 1.",
                "default": "40%"
              },
              "interruptions": {
                "description": "The notices that get a node replaced while it still runs. Well-known ones are built in.",
                "type": "object",
                "additionalProperties": false,
                "default": {},
                "properties": {
                  "enabled": {
                    "description": "If false, notices are ignored.",
                    "type": "boolean",
                    "default": true
                  },
                  "taints": {
                    "description": "The keys of more taints that are notices.",
                    "type": "array",
                    "default": [],
                    "maxItems": 100,
                    "items": {
                      "title": "QualifiedName",
                      "type": "string",
                      "pattern": "^((?=[^/]{1,253}/)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$",
                      "patternErrorMessage": "must be a Kubernetes key: an optional lower-case DNS prefix and \"/\", then at most 63 letters, digits, \"-\", \"_\" and \".\", starting and ending with a letter or digit"
                    }
                  },
                  "conditions": {
                    "description": "More Node conditions that are notices. Each overrides a built-in one of its type.",
                    "type": "array",
                    "default": [],
                    "maxItems": 100,
                    "items": {
                      "title": "NodeCondition",
                      "type": "object",
                      "additionalProperties": false,
                      "required": [
                        "type"
                      ],
                      "properties": {
                        "type": {
                          "title": "QualifiedName",
                          "type": "string",
                          "pattern": "^((?=[^/]{1,253}/)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$",
                          "patternErrorMessage": "must be a Kubernetes key: an optional lower-case DNS prefix and \"/\", then at most 63 letters, digits, \"-\", \"_\" and \".\", starting and ending with a letter or digit",
                          "description": "The condition's type, such as `KernelDeadlock`."
                        },
                        "status": {
                          "description": "The status that means trouble.",
                          "type": "string",
                          "enum": [
                            "True",
                            "False"
                          ],
                          "default": "True"
                        },
                        "for": {
                          "title": "Duration",
                          "type": "string",
                          "maxLength": 32,
                          "pattern": "^(\\d+(\\.\\d+)?(ms|s|m|h|d))+$",
                          "patternErrorMessage": "must be a duration such as 90s, 15m or 1h30m (the units are ms, s, m, h and d)",
                          "description": "How long it must have had that status.",
                          "default": "10m"
                        }
                      }
                    }
                  }
                }
              }
            }
          },
          "maxNodeAge": {
            "title": "Duration",
            "type": "string",
            "maxLength": 32,
            "pattern": "^(\\d+(\\.\\d+)?(ms|s|m|h|d))+$",
            "patternErrorMessage": "must be a duration such as 90s, 15m or 1h30m (the units are ms, s, m, h and d)",
            "description": "Machines older than this are replaced inside the Cluster's windows, a tenth of the pool at a time, or a whole group. By default they are kept."
          },
          "replaces": {
            "description": "Nodes made outside repool, to drain but not destroy once this pool is Ready.",
            "type": "object",
            "additionalProperties": false,
            "required": [
              "matchLabels"
            ],
            "properties": {
              "matchLabels": {
                "description": "A node must have all of these labels. At least one is needed.",
                "type": "object",
                "propertyNames": {
                  "title": "QualifiedName",
                  "type": "string",
                  "pattern": "^((?=[^/]{1,253}/)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$",
                  "patternErrorMessage": "must be a Kubernetes key: an optional lower-case DNS prefix and \"/\", then at most 63 letters, digits, \"-\", \"_\" and \".\", starting and ending with a letter or digit"
                },
                "additionalProperties": {
                  "title": "LabelValue",
                  "type": "string",
                  "pattern": "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$",
                  "patternErrorMessage": "must be at most 63 letters, digits, \"-\", \"_\" and \".\", starting and ending with a letter or digit"
                }
              }
            }
          },
          "suspend": {
            "description": "If true, acts like `repool pause`. Afterwards each time limit gets up to five more minutes.",
            "type": "boolean",
            "default": false
          },
          "deletionPolicy": {
            "description": "Whether the machines stay or are destroyed when the manifest leaves git. `Delete` must be accepted beforehand.",
            "type": "string",
            "enum": [
              "Retain",
              "Delete"
            ],
            "default": "Retain"
          },
          "restartedAt": {
            "description": "Any new text rolls the pool, or retries one that has failed. A timestamp is customary.",
            "type": "string"
          }
        },
        "description": "The nodes that the pool should have."
      }
    }
  },
  "SharedStack": {
    "title": "SharedStack",
    "description": "What pools share, such as a network, a firewall or an SSH key, with a state of its own.",
    "type": "object",
    "additionalProperties": false,
    "required": [
      "apiVersion",
      "kind",
      "metadata",
      "spec"
    ],
    "properties": {
      "$schema": {
        "description": "Where an editor finds this schema, in a JSON manifest. repool ignores it.",
        "type": "string"
      },
      "apiVersion": {
        "description": "The version of the manifest format.",
        "type": "string",
        "enum": [
          "repool.dev/v1alpha1"
        ]
      },
      "kind": {
        "description": "What this manifest describes.",
        "type": "string",
        "enum": [
          "SharedStack"
        ]
      },
      "metadata": {
        "description": "What identifies the resource.",
        "type": "object",
        "additionalProperties": false,
        "required": [
          "name"
        ],
        "properties": {
          "name": {
            "title": "Name",
            "type": "string",
            "maxLength": 57,
            "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$",
            "patternErrorMessage": "must be a DNS label: lower-case letters, digits and \"-\", starting and ending with a letter or digit",
            "description": "The stack's name, unique within its cluster. A DNS label of at most 57 characters."
          },
          "labels": {
            "description": "Labels for your own tools. repool ignores them.",
            "type": "object",
            "additionalProperties": true
          },
          "annotations": {
            "description": "Annotations for your own tools. repool ignores them.",
            "type": "object",
            "additionalProperties": true
          }
        }
      },
      "spec": {
        "title": "SharedStackSpec",
        "type": "object",
        "additionalProperties": false,
        "required": [
          "cluster",
          "template"
        ],
        "properties": {
          "cluster": {
            "title": "Name",
            "type": "string",
            "maxLength": 63,
            "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$",
            "patternErrorMessage": "must be a DNS label: lower-case letters, digits and \"-\", starting and ending with a letter or digit",
            "description": "The name of the Cluster whose pools may use it."
          },
          "movedFrom": {
            "title": "MovedFrom",
            "type": "object",
            "additionalProperties": false,
            "properties": {
              "name": {
                "title": "Name",
                "type": "string",
                "maxLength": 63,
                "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$",
                "patternErrorMessage": "must be a DNS label: lower-case letters, digits and \"-\", starting and ending with a letter or digit",
                "description": "The name that it had. By default, its present one."
              },
              "cluster": {
                "title": "Name",
                "type": "string",
                "maxLength": 63,
                "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$",
                "patternErrorMessage": "must be a DNS label: lower-case letters, digits and \"-\", starting and ending with a letter or digit",
                "description": "The Cluster that it had, which must be the same Kubernetes cluster. By default, its present one."
              }
            },
            "description": "What the stack was called before. It takes over the resources of that stack, and no pool rolls."
          },
          "template": {
            "title": "TemplateSpec",
            "type": "object",
            "additionalProperties": false,
            "properties": {
              "repository": {
                "description": "The address of an allowed git repo, without credentials. By default, `--default-templates` or else the built-in templates.",
                "type": "string",
                "minLength": 1
              },
              "path": {
                "description": "The module's directory, from the repository's root.",
                "type": "string",
                "default": "."
              },
              "tag": {
                "description": "A git tag. The pool does not follow it if it moves.",
                "type": "string",
                "minLength": 1
              },
              "commit": {
                "description": "A full commit hash. With `tag` too, the two must agree.",
                "type": "string",
                "pattern": "^[0-9a-fA-F]{40}$",
                "patternErrorMessage": "must be a full commit hash of 40 hex digits: an abbreviated one cannot be fetched and may become ambiguous (git rev-parse prints the full one)"
              },
              "branch": {
                "description": "A git branch, whose tip the pool follows.",
                "type": "string",
                "minLength": 1
              },
              "semver": {
                "description": "A version range, such as `^1.4`. The pool follows the highest tag that matches.",
                "type": "string",
                "minLength": 1,
                "maxLength": 256
              }
            },
            "description": "The root module, chosen as a pool's is."
          },
          "inputs": {
            "description": "Values for the template's variables.",
            "type": "object",
            "default": {},
            "propertyNames": {
              "title": "VariableName",
              "type": "string",
              "pattern": "^[A-Za-z_][-A-Za-z0-9_]*$",
              "patternErrorMessage": "must be a variable's name: a letter or \"_\", then letters, digits, \"_\" and \"-\""
            },
            "additionalProperties": true
          },
          "secretInputs": {
            "description": "Variables whose values come from Secrets, read each time that the stack is applied.",
            "type": "array",
            "default": [],
            "items": {
              "title": "SecretInput",
              "type": "object",
              "additionalProperties": false,
              "required": [
                "name",
                "secret"
              ],
              "properties": {
                "name": {
                  "title": "VariableName",
                  "type": "string",
                  "pattern": "^[A-Za-z_][-A-Za-z0-9_]*$",
                  "patternErrorMessage": "must be a variable's name: a letter or \"_\", then letters, digits, \"_\" and \"-\"",
                  "description": "The template's variable."
                },
                "secret": {
                  "title": "SecretKey",
                  "description": "A Secret in the managed cluster's `repool-system`, offered by `--allow-secrets`.",
                  "type": "object",
                  "additionalProperties": false,
                  "required": [
                    "name",
                    "key"
                  ],
                  "properties": {
                    "name": {
                      "description": "The Secret's name.",
                      "type": "string",
                      "maxLength": 253,
                      "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$",
                      "patternErrorMessage": "must be a Secret's name: lower-case letters, digits, \"-\" and \".\", with no namespace"
                    },
                    "key": {
                      "description": "The key in the Secret's data.",
                      "type": "string",
                      "maxLength": 253,
                      "pattern": "^[-._a-zA-Z0-9]+$",
                      "patternErrorMessage": "must be a Secret's key: letters, digits, \"-\", \"_\" and \".\""
                    }
                  }
                }
              }
            }
          },
          "env": {
            "description": "Environment variables for the engine, as a pool's.",
            "type": "array",
            "default": [],
            "items": {
              "title": "EnvVariable",
              "type": "object",
              "additionalProperties": false,
              "required": [
                "name"
              ],
              "properties": {
                "name": {
                  "description": "The variable's name.",
                  "type": "string",
                  "pattern": "^[A-Za-z_][-A-Za-z0-9_.]*$",
                  "patternErrorMessage": "must be an environment variable's name: a letter or \"_\", then letters, digits, \"_\", \"-\" and \".\""
                },
                "secret": {
                  "title": "SecretKey",
                  "description": "A Secret, as for `secretInputs`.",
                  "type": "object",
                  "additionalProperties": false,
                  "required": [
                    "name",
                    "key"
                  ],
                  "properties": {
                    "name": {
                      "description": "The Secret's name.",
                      "type": "string",
                      "maxLength": 253,
                      "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$",
                      "patternErrorMessage": "must be a Secret's name: lower-case letters, digits, \"-\" and \".\", with no namespace"
                    },
                    "key": {
                      "description": "The key in the Secret's data.",
                      "type": "string",
                      "maxLength": 253,
                      "pattern": "^[-._a-zA-Z0-9]+$",
                      "patternErrorMessage": "must be a Secret's key: letters, digits, \"-\", \"_\" and \".\""
                    }
                  }
                },
                "value": {
                  "description": "The value itself. It is in git, so never use this for a secret.",
                  "type": "string",
                  "pattern": "^[^\\x00]*$",
                  "patternErrorMessage": "must not hold a NUL character"
                },
                "file": {
                  "description": "Takes the value from a file on the controller's machine.",
                  "type": "string",
                  "minLength": 1,
                  "pattern": "^[^-\\x00-\\x1f][^\\x00-\\x1f]*$",
                  "patternErrorMessage": "must be one line that does not start with \"-\""
                },
                "inherit": {
                  "description": "If true, takes the value of the controller's own variable of this name.",
                  "type": "boolean"
                }
              }
            }
          },
          "engine": {
            "description": "The program that applies the template.",
            "type": "object",
            "additionalProperties": false,
            "default": {},
            "properties": {
              "name": {
                "title": "EngineName",
                "type": "string",
                "enum": [
                  "opentofu",
                  "terraform"
                ],
                "description": "`opentofu` runs `tofu`, and `terraform` runs `terraform`.",
                "default": "opentofu"
              },
              "version": {
                "description": "A version range, such as `>=1.8`.",
                "type": "string",
                "minLength": 1,
                "maxLength": 256
              }
            }
          },
          "destructiveChanges": {
            "description": "What happens to a plan that deletes or replaces something. `Block` reports it and waits. `InPlace` applies it. `BlueGreen` builds a second stack, rolls the pools onto that, and removes the old one with its last user.",
            "type": "string",
            "enum": [
              "Block",
              "InPlace",
              "BlueGreen"
            ],
            "default": "Block"
          },
          "suspend": {
            "description": "If true, nothing is applied or destroyed.",
            "type": "boolean",
            "default": false
          },
          "deletionPolicy": {
            "description": "Whether the stack stays, or is destroyed once unused, when the manifest leaves git.",
            "type": "string",
            "enum": [
              "Retain",
              "Delete"
            ],
            "default": "Retain"
          },
          "restartedAt": {
            "description": "Any new text applies the stack again, or retries one that has failed.",
            "type": "string"
          }
        },
        "description": "What the stack should hold."
      }
    }
  }
};
