// Generated from the types in this folder by `npm run generate`. Do not edit.
export const RECORD_SCHEMA: object = {
  "definitions": {
    "AnyRecord": {
      "anyOf": [
        {
          "$ref": "#/definitions/PoolRecord"
        },
        {
          "$ref": "#/definitions/StackRecord"
        }
      ]
    },
    "PoolRecord": {
      "type": "object",
      "additionalProperties": false,
      "properties": {
        "kind": {
          "type": "string",
          "const": "NodePool"
        },
        "generations": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/Generation"
          }
        },
        "adoptedNodes": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/Unit"
          }
        },
        "rejectedChange": {
          "anyOf": [
            {
              "$ref": "#/definitions/Rejection"
            },
            {
              "type": "null"
            }
          ]
        },
        "lostSlot": {
          "type": "boolean"
        },
        "stacksHash": {
          "anyOf": [
            {
              "$ref": "#/definitions/Hash"
            },
            {
              "type": "null"
            }
          ]
        },
        "drain": {
          "$ref": "#/definitions/DrainState"
        },
        "promotion": {
          "$ref": "#/definitions/PromotionState"
        },
        "controlPlane": {
          "$ref": "#/definitions/ControlPlaneState"
        },
        "format": {
          "type": "number",
          "const": 2
        },
        "cluster": {
          "type": "string"
        },
        "name": {
          "type": "string"
        },
        "revision": {
          "type": "number"
        },
        "accepted": {
          "anyOf": [
            {
              "$ref": "#/definitions/Accepted"
            },
            {
              "type": "null"
            }
          ]
        },
        "specProblem": {
          "anyOf": [
            {
              "type": "object",
              "additionalProperties": false,
              "properties": {
                "refused": {
                  "type": "boolean"
                },
                "reason": {
                  "anyOf": [
                    {
                      "$ref": "#/definitions/FailureCode"
                    },
                    {
                      "type": "string",
                      "const": "ManifestInvalid"
                    }
                  ]
                },
                "message": {
                  "type": "string"
                }
              },
              "required": [
                "message",
                "reason",
                "refused"
              ]
            },
            {
              "type": "null"
            }
          ]
        },
        "lifecycle": {
          "type": "string",
          "enum": [
            "Listed",
            "Orphaned",
            "Deleting"
          ]
        },
        "requests": {
          "type": "object",
          "properties": {
            "pause": {
              "$ref": "#/definitions/OnCallRequest"
            },
            "abort": {
              "$ref": "#/definitions/OnCallRequest"
            },
            "forget": {
              "$ref": "#/definitions/OnCallRequest"
            },
            "cluster": {
              "type": "object",
              "additionalProperties": false,
              "properties": {
                "of": {
                  "type": "string"
                },
                "kind": {
                  "type": "string",
                  "enum": [
                    "pause",
                    "resume"
                  ]
                },
                "sequence": {
                  "type": "number"
                },
                "at": {
                  "$ref": "#/definitions/Instant"
                },
                "by": {
                  "type": "string"
                },
                "reason": {
                  "type": "string"
                }
              },
              "required": [
                "at",
                "kind",
                "of",
                "sequence"
              ]
            },
            "abortedInPause": {
              "$ref": "#/definitions/GenerationName"
            }
          },
          "additionalProperties": false
        },
        "clusterSuspended": {
          "type": "boolean",
          "const": true
        },
        "resumedAt": {
          "anyOf": [
            {
              "$ref": "#/definitions/Instant"
            },
            {
              "type": "null"
            }
          ]
        },
        "target": {
          "anyOf": [
            {
              "$ref": "#/definitions/GenerationName"
            },
            {
              "type": "null"
            }
          ]
        },
        "rollout": {
          "anyOf": [
            {
              "$ref": "#/definitions/Rollout"
            },
            {
              "type": "null"
            }
          ]
        },
        "rejection": {
          "anyOf": [
            {
              "$ref": "#/definitions/Rejection"
            },
            {
              "type": "null"
            }
          ]
        },
        "operation": {
          "anyOf": [
            {
              "$ref": "#/definitions/Operation"
            },
            {
              "type": "null"
            }
          ]
        },
        "owner": {
          "type": "string"
        },
        "finishedGenerations": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/GenerationName"
          }
        },
        "strays": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/FoundStray"
          }
        },
        "recoveries": {
          "type": "number"
        },
        "engineRuns": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/Instant"
          }
        },
        "restored": {
          "$ref": "#/definitions/Restored"
        },
        "move": {
          "$ref": "#/definitions/Move"
        },
        "movedFrom": {
          "$ref": "#/definitions/PoolId"
        },
        "movedTo": {
          "$ref": "#/definitions/PoolId"
        },
        "handedOver": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/GenerationName"
          }
        },
        "leaks": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/Leak"
          }
        },
        "conditions": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/Condition"
          }
        },
        "status": {
          "anyOf": [
            {
              "$ref": "#/definitions/PoolStatus"
            },
            {
              "type": "null"
            }
          ]
        },
        "kstatus": {
          "$ref": "#/definitions/KStatus"
        },
        "unreportedCommit": {
          "$ref": "#/definitions/CommitId"
        },
        "unreportedChange": {
          "$ref": "#/definitions/AcceptedChange"
        },
        "notified": {
          "type": "string"
        },
        "stats": {
          "type": "object",
          "properties": {
            "since": {
              "anyOf": [
                {
                  "$ref": "#/definitions/Instant"
                },
                {
                  "type": "null"
                }
              ]
            },
            "pods": {
              "type": "number"
            }
          },
          "required": [
            "since",
            "pods"
          ],
          "additionalProperties": false
        },
        "outbox": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/StatusChange"
          }
        }
      },
      "required": [
        "accepted",
        "adoptedNodes",
        "cluster",
        "conditions",
        "drain",
        "format",
        "generations",
        "kind",
        "kstatus",
        "leaks",
        "lifecycle",
        "lostSlot",
        "name",
        "operation",
        "outbox",
        "promotion",
        "rejectedChange",
        "rejection",
        "requests",
        "resumedAt",
        "revision",
        "rollout",
        "specProblem",
        "stacksHash",
        "stats",
        "status",
        "target"
      ]
    },
    "Generation": {
      "type": "object",
      "additionalProperties": false,
      "properties": {
        "conditions": {
          "$ref": "#/definitions/GenerationConditions"
        },
        "size": {
          "type": "number"
        },
        "bounds": {
          "anyOf": [
            {
              "$ref": "#/definitions/Bounds"
            },
            {
              "type": "null"
            }
          ]
        },
        "units": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/Unit"
          }
        },
        "nextMachine": {
          "type": "number"
        },
        "removable": {
          "type": "array",
          "items": {
            "type": "string"
          }
        },
        "earlyRemoval": {
          "type": "object",
          "properties": {
            "machines": {
              "type": "array",
              "items": {
                "type": "string"
              }
            },
            "safe": {
              "type": "boolean"
            }
          },
          "required": [
            "machines",
            "safe"
          ],
          "additionalProperties": false
        },
        "partlyRemoved": {
          "type": "boolean"
        },
        "onlyJobsAreLeft": {
          "type": "boolean"
        },
        "mayHaveStrays": {
          "type": "boolean"
        },
        "newMachines": {
          "$ref": "#/definitions/MachineCounts"
        },
        "earlyProblems": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/Instant"
          }
        },
        "priorNotices": {
          "anyOf": [
            {
              "type": "array",
              "items": {
                "type": "string"
              }
            },
            {
              "type": "null"
            }
          ]
        },
        "spares": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/Machine"
          }
        },
        "endpoint": {
          "type": "array",
          "items": {
            "type": "string"
          }
        },
        "firstMachine": {
          "type": "string"
        },
        "memberServed": {
          "type": "boolean"
        },
        "name": {
          "$ref": "#/definitions/GenerationName"
        },
        "fingerprint": {
          "$ref": "#/definitions/Hash"
        },
        "spec": {
          "$ref": "#/definitions/AcceptedSpec"
        },
        "template": {
          "$ref": "#/definitions/TemplatePin"
        },
        "initialMetadata": {
          "type": "object",
          "properties": {
            "labels": {
              "$ref": "#/definitions/Labels"
            },
            "taints": {
              "type": "array",
              "items": {
                "$ref": "#/definitions/Taint"
              }
            }
          },
          "required": [
            "labels",
            "taints"
          ],
          "additionalProperties": false
        },
        "builtAs": {
          "$ref": "#/definitions/PoolId"
        },
        "backend": {
          "anyOf": [
            {
              "$ref": "#/definitions/StateSpec"
            },
            {
              "type": "null"
            }
          ]
        },
        "join": {
          "anyOf": [
            {
              "$ref": "#/definitions/Join"
            },
            {
              "type": "null"
            }
          ]
        },
        "stackOutputs": {
          "type": "object",
          "additionalProperties": {
            "$ref": "#/definitions/StackOutputs"
          }
        },
        "phase": {
          "type": "string",
          "enum": [
            "Pending",
            "Provisioned",
            "Deleting",
            "Deleted"
          ]
        },
        "served": {
          "type": "boolean"
        },
        "engineVersion": {
          "type": [
            "string",
            "null"
          ]
        },
        "outputs": {
          "anyOf": [
            {
              "$ref": "#/definitions/Outputs"
            },
            {
              "type": "null"
            }
          ]
        },
        "lastFailure": {
          "anyOf": [
            {
              "$ref": "#/definitions/TaskFailure"
            },
            {
              "type": "null"
            }
          ]
        },
        "interruptedApplyId": {
          "type": [
            "string",
            "null"
          ]
        }
      },
      "required": [
        "backend",
        "bounds",
        "conditions",
        "engineVersion",
        "fingerprint",
        "initialMetadata",
        "interruptedApplyId",
        "join",
        "lastFailure",
        "name",
        "nextMachine",
        "outputs",
        "phase",
        "removable",
        "served",
        "size",
        "spec",
        "stackOutputs",
        "template",
        "units"
      ]
    },
    "GenerationConditions": {
      "type": "object",
      "additionalProperties": false,
      "properties": {
        "NeedsReplacement": {
          "type": "object",
          "properties": {
            "message": {
              "type": "string"
            }
          },
          "required": [
            "message"
          ],
          "additionalProperties": false
        },
        "StackChanged": {
          "type": "object",
          "properties": {
            "message": {
              "type": "string"
            }
          },
          "required": [
            "message"
          ],
          "additionalProperties": false
        },
        "ScaleUpBlocked": {
          "$ref": "#/definitions/ReasonAndMessage"
        },
        "Failed": {
          "type": "object",
          "additionalProperties": {
            "not": {}
          }
        },
        "Drifted": {
          "$ref": "#/definitions/ReasonAndMessage"
        }
      }
    },
    "ReasonAndMessage": {
      "type": "object",
      "properties": {
        "reason": {
          "$ref": "#/definitions/Reason"
        },
        "message": {
          "type": "string"
        }
      },
      "required": [
        "reason",
        "message"
      ],
      "additionalProperties": false
    },
    "Reason": {
      "anyOf": [
        {
          "$ref": "#/definitions/FailureCode"
        },
        {
          "type": "string",
          "const": "Aborted"
        },
        {
          "type": "string",
          "const": "ApiServerRunning"
        },
        {
          "type": "string",
          "const": "AsDesired"
        },
        {
          "type": "string",
          "const": "AwaitingApproval"
        },
        {
          "type": "string",
          "const": "AwaitingControlPlane"
        },
        {
          "type": "string",
          "const": "AwaitingPromotion"
        },
        {
          "type": "string",
          "const": "AwaitingSlot"
        },
        {
          "type": "string",
          "const": "AwaitingStack"
        },
        {
          "type": "string",
          "const": "AwaitingWindow"
        },
        {
          "type": "string",
          "const": "BackupDiverged"
        },
        {
          "type": "string",
          "const": "Blocked"
        },
        {
          "type": "string",
          "const": "Building"
        },
        {
          "type": "string",
          "const": "ControlPlaneNodes"
        },
        {
          "type": "string",
          "const": "Destroying"
        },
        {
          "type": "string",
          "const": "DestructiveChange"
        },
        {
          "type": "string",
          "const": "DriftCheckFailed"
        },
        {
          "type": "string",
          "const": "Drifted"
        },
        {
          "type": "string",
          "const": "Expired"
        },
        {
          "type": "string",
          "const": "GateFailed"
        },
        {
          "type": "string",
          "const": "GateRunning"
        },
        {
          "type": "string",
          "const": "Healing"
        },
        {
          "type": "string",
          "const": "HealingHalted"
        },
        {
          "type": "string",
          "const": "InternalError"
        },
        {
          "type": "string",
          "const": "Interrupted"
        },
        {
          "type": "string",
          "const": "JoinTimedOut"
        },
        {
          "type": "string",
          "const": "LocalData"
        },
        {
          "type": "string",
          "const": "ManifestInvalid"
        },
        {
          "type": "string",
          "const": "MemberLeaving"
        },
        {
          "type": "string",
          "const": "MetricUnavailable"
        },
        {
          "type": "string",
          "const": "Moved"
        },
        {
          "type": "string",
          "const": "Moving"
        },
        {
          "type": "string",
          "const": "MovingPods"
        },
        {
          "type": "string",
          "const": "NodesJoining"
        },
        {
          "type": "string",
          "const": "NodesUnregistered"
        },
        {
          "type": "string",
          "const": "Paused"
        },
        {
          "type": "string",
          "const": "RemovedFromGit"
        },
        {
          "type": "string",
          "const": "Resizing"
        },
        {
          "type": "string",
          "const": "Reverted"
        },
        {
          "type": "string",
          "const": "Soaking"
        },
        {
          "type": "string",
          "const": "StackInUse"
        },
        {
          "type": "string",
          "const": "Superseded"
        },
        {
          "type": "string",
          "const": "Suspended"
        },
        {
          "type": "string",
          "const": "EndpointUnavailable"
        },
        {
          "type": "string",
          "const": "UnknownMembers"
        },
        {
          "type": "string",
          "const": "UnknownNodes"
        },
        {
          "type": "string",
          "const": "Updating"
        },
        {
          "type": "string",
          "const": "VersionSkew"
        },
        {
          "type": "string",
          "const": "WorkloadUnhealthy"
        }
      ]
    },
    "FailureCode": {
      "anyOf": [
        {
          "type": "string",
          "const": "GitUnavailable"
        },
        {
          "type": "string",
          "const": "ConfigNotFound"
        },
        {
          "type": "string",
          "const": "TemplateNotFound"
        },
        {
          "type": "string",
          "const": "TemplateInvalid"
        },
        {
          "type": "string",
          "const": "TagMoved"
        },
        {
          "type": "string",
          "const": "TemplateNotAllowed"
        },
        {
          "type": "string",
          "const": "NotApproved"
        },
        {
          "type": "string",
          "const": "ForgeUnavailable"
        },
        {
          "type": "string",
          "const": "ClusterUnavailable"
        },
        {
          "type": "string",
          "const": "WrongCluster"
        },
        {
          "type": "string",
          "const": "ForeignSource"
        },
        {
          "type": "string",
          "const": "Conflict"
        },
        {
          "type": "string",
          "const": "CredentialUnavailable"
        },
        {
          "type": "string",
          "const": "EngineMissing"
        },
        {
          "type": "string",
          "const": "EngineFailed"
        },
        {
          "type": "string",
          "const": "EngineUnavailable"
        },
        {
          "$ref": "#/definitions/TransientError"
        },
        {
          "type": "string",
          "const": "UnsafePlan"
        },
        {
          "type": "string",
          "const": "NotDrained"
        },
        {
          "type": "string",
          "const": "NodesNotReady"
        },
        {
          "type": "string",
          "const": "EtcdUnavailable"
        },
        {
          "type": "string",
          "const": "QuorumAtRisk"
        },
        {
          "type": "string",
          "const": "SnapshotFailed"
        },
        {
          "type": "string",
          "const": "PossibleLeak"
        },
        {
          "type": "string",
          "const": "StoreUnreadable"
        },
        {
          "type": "string",
          "const": "BackupUnreadable"
        },
        {
          "type": "string",
          "const": "ListenFailed"
        },
        {
          "type": "string",
          "const": "SandboxFailed"
        }
      ]
    },
    "TransientError": {
      "type": "string",
      "enum": [
        "InsufficientCapacity",
        "QuotaExceeded",
        "Throttled",
        "NetworkError",
        "EngineUnavailable"
      ]
    },
    "Bounds": {
      "type": "object",
      "properties": {
        "min": {
          "type": "number"
        },
        "max": {
          "type": "number"
        }
      },
      "required": [
        "min",
        "max"
      ],
      "additionalProperties": false
    },
    "Unit": {
      "anyOf": [
        {
          "type": "object",
          "additionalProperties": false,
          "properties": {
            "phase": {
              "type": "string",
              "const": "Pending"
            },
            "name": {
              "type": "string"
            },
            "machines": {
              "type": "array",
              "items": {
                "$ref": "#/definitions/Machine"
              }
            },
            "since": {
              "$ref": "#/definitions/Instant"
            },
            "served": {
              "type": "boolean"
            },
            "unhealthy": {
              "type": "boolean"
            },
            "disruption": {
              "$ref": "#/definitions/Disruption"
            },
            "hasReplacement": {
              "type": "boolean"
            },
            "outages": {
              "type": "number"
            },
            "hostPaths": {
              "type": "array",
              "items": {
                "$ref": "#/definitions/HostPathUse"
              }
            }
          },
          "required": [
            "machines",
            "name",
            "phase",
            "served",
            "since",
            "unhealthy"
          ]
        },
        {
          "type": "object",
          "additionalProperties": false,
          "properties": {
            "phase": {
              "type": "string",
              "const": "Provisioned"
            },
            "initializedSince": {
              "anyOf": [
                {
                  "$ref": "#/definitions/Instant"
                },
                {
                  "type": "null"
                }
              ]
            },
            "name": {
              "type": "string"
            },
            "machines": {
              "type": "array",
              "items": {
                "$ref": "#/definitions/Machine"
              }
            },
            "since": {
              "$ref": "#/definitions/Instant"
            },
            "served": {
              "type": "boolean"
            },
            "unhealthy": {
              "type": "boolean"
            },
            "disruption": {
              "$ref": "#/definitions/Disruption"
            },
            "hasReplacement": {
              "type": "boolean"
            },
            "outages": {
              "type": "number"
            },
            "hostPaths": {
              "type": "array",
              "items": {
                "$ref": "#/definitions/HostPathUse"
              }
            }
          },
          "required": [
            "initializedSince",
            "machines",
            "name",
            "phase",
            "served",
            "since",
            "unhealthy"
          ]
        },
        {
          "type": "object",
          "additionalProperties": false,
          "properties": {
            "phase": {
              "type": "string",
              "const": "Running"
            },
            "notReadySince": {
              "anyOf": [
                {
                  "$ref": "#/definitions/Instant"
                },
                {
                  "type": "null"
                }
              ]
            },
            "noticedAt": {
              "$ref": "#/definitions/Instant"
            },
            "name": {
              "type": "string"
            },
            "machines": {
              "type": "array",
              "items": {
                "$ref": "#/definitions/Machine"
              }
            },
            "since": {
              "$ref": "#/definitions/Instant"
            },
            "served": {
              "type": "boolean"
            },
            "unhealthy": {
              "type": "boolean"
            },
            "disruption": {
              "$ref": "#/definitions/Disruption"
            },
            "hasReplacement": {
              "type": "boolean"
            },
            "outages": {
              "type": "number"
            },
            "hostPaths": {
              "type": "array",
              "items": {
                "$ref": "#/definitions/HostPathUse"
              }
            }
          },
          "required": [
            "machines",
            "name",
            "notReadySince",
            "phase",
            "served",
            "since",
            "unhealthy"
          ]
        },
        {
          "$ref": "#/definitions/OutgoingUnit"
        }
      ]
    },
    "Machine": {
      "type": "object",
      "properties": {
        "name": {
          "type": "string"
        },
        "slot": {
          "type": "number"
        },
        "ordinal": {
          "type": "number"
        }
      },
      "required": [
        "name",
        "slot",
        "ordinal"
      ],
      "additionalProperties": false
    },
    "Instant": {
      "type": "number"
    },
    "Disruption": {
      "type": "object",
      "properties": {
        "reason": {
          "type": "string",
          "enum": [
            "Interrupted",
            "Expired",
            "WorkloadUnhealthy"
          ]
        },
        "message": {
          "type": "string"
        }
      },
      "required": [
        "reason",
        "message"
      ],
      "additionalProperties": false
    },
    "HostPathUse": {
      "type": "object",
      "properties": {
        "node": {
          "type": "string"
        },
        "workload": {
          "type": "string"
        },
        "kind": {
          "type": "string"
        },
        "namespace": {
          "type": "string"
        },
        "name": {
          "type": "string"
        },
        "paths": {
          "type": "array",
          "items": {
            "type": "string"
          }
        }
      },
      "required": [
        "node",
        "workload",
        "kind",
        "namespace",
        "name",
        "paths"
      ],
      "additionalProperties": false
    },
    "OutgoingUnit": {
      "type": "object",
      "additionalProperties": false,
      "properties": {
        "phase": {
          "type": "string",
          "enum": [
            "Draining",
            "Drained",
            "Deleting",
            "Deleted"
          ]
        },
        "drain": {
          "$ref": "#/definitions/UnitDrain"
        },
        "name": {
          "type": "string"
        },
        "machines": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/Machine"
          }
        },
        "since": {
          "$ref": "#/definitions/Instant"
        },
        "served": {
          "type": "boolean"
        },
        "unhealthy": {
          "type": "boolean"
        },
        "disruption": {
          "$ref": "#/definitions/Disruption"
        },
        "hasReplacement": {
          "type": "boolean"
        },
        "outages": {
          "type": "number"
        },
        "hostPaths": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/HostPathUse"
          }
        }
      },
      "required": [
        "drain",
        "machines",
        "name",
        "phase",
        "served",
        "since",
        "unhealthy"
      ]
    },
    "UnitDrain": {
      "type": "object",
      "properties": {
        "startedAt": {
          "$ref": "#/definitions/Instant"
        },
        "excludedAt": {
          "anyOf": [
            {
              "$ref": "#/definitions/Instant"
            },
            {
              "type": "null"
            }
          ]
        },
        "disposableVolumes": {
          "type": "array",
          "items": {
            "type": "string"
          }
        },
        "deletedClaims": {
          "type": "array",
          "items": {
            "type": "string"
          }
        },
        "alone": {
          "type": "boolean"
        }
      },
      "required": [
        "startedAt",
        "excludedAt",
        "disposableVolumes",
        "deletedClaims"
      ],
      "additionalProperties": false
    },
    "MachineCounts": {
      "type": "object",
      "properties": {
        "working": {
          "type": "number"
        },
        "failed": {
          "type": "number"
        },
        "faulty": {
          "type": "number"
        },
        "lastProblem": {
          "type": "string"
        }
      },
      "required": [
        "working",
        "failed",
        "faulty"
      ],
      "additionalProperties": false
    },
    "GenerationName": {
      "type": "string"
    },
    "Hash": {
      "type": "string"
    },
    "AcceptedSpec": {
      "type": "object",
      "additionalProperties": false,
      "properties": {
        "destructiveChanges": {
          "type": "string",
          "enum": [
            "Block",
            "InPlace",
            "BlueGreen"
          ]
        },
        "cluster": {
          "type": "string"
        },
        "movedFrom": {
          "$ref": "#/definitions/MovedFrom"
        },
        "role": {
          "type": "string",
          "enum": [
            "Worker",
            "ControlPlane"
          ]
        },
        "count": {
          "type": "number"
        },
        "autoscaling": {
          "type": "object",
          "properties": {
            "min": {
              "type": "number"
            },
            "max": {
              "type": "number"
            }
          },
          "required": [
            "min",
            "max"
          ],
          "additionalProperties": false
        },
        "template": {
          "$ref": "#/definitions/TemplateSpec"
        },
        "inputs": {
          "type": "object",
          "additionalProperties": {
            "$ref": "#/definitions/Json"
          }
        },
        "secretInputs": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/SecretInput"
          }
        },
        "env": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/EnvVariable"
          }
        },
        "uses": {
          "type": "array",
          "items": {
            "type": "string"
          }
        },
        "labels": {
          "type": "object",
          "additionalProperties": {
            "type": "string"
          }
        },
        "annotations": {
          "type": "object",
          "additionalProperties": {
            "type": "string"
          }
        },
        "taints": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/Taint"
          }
        },
        "engine": {
          "type": "object",
          "properties": {
            "name": {
              "$ref": "#/definitions/EngineName"
            },
            "version": {
              "type": "string"
            }
          },
          "required": [
            "name"
          ],
          "additionalProperties": false
        },
        "rollout": {
          "$ref": "#/definitions/RolloutSpec"
        },
        "healing": {
          "type": "object",
          "properties": {
            "enabled": {
              "type": "boolean"
            },
            "after": {
              "type": "string"
            },
            "maxUnhealthy": {
              "type": [
                "number",
                "string"
              ]
            },
            "interruptions": {
              "type": "object",
              "properties": {
                "enabled": {
                  "type": "boolean"
                },
                "taints": {
                  "type": "array",
                  "items": {
                    "type": "string"
                  }
                },
                "conditions": {
                  "type": "array",
                  "items": {
                    "$ref": "#/definitions/NodeCondition"
                  }
                }
              },
              "required": [
                "enabled",
                "taints",
                "conditions"
              ],
              "additionalProperties": false
            }
          },
          "required": [
            "enabled",
            "after",
            "maxUnhealthy",
            "interruptions"
          ],
          "additionalProperties": false
        },
        "maxNodeAge": {
          "type": "string"
        },
        "replaces": {
          "type": "object",
          "properties": {
            "matchLabels": {
              "type": "object",
              "additionalProperties": {
                "type": "string"
              }
            }
          },
          "required": [
            "matchLabels"
          ],
          "additionalProperties": false
        },
        "suspend": {
          "type": "boolean"
        },
        "deletionPolicy": {
          "type": "string",
          "enum": [
            "Retain",
            "Delete"
          ]
        },
        "restartedAt": {
          "type": "string"
        }
      },
      "required": [
        "annotations",
        "cluster",
        "deletionPolicy",
        "engine",
        "env",
        "healing",
        "inputs",
        "labels",
        "role",
        "rollout",
        "secretInputs",
        "suspend",
        "taints",
        "template",
        "uses"
      ]
    },
    "MovedFrom": {
      "type": "object",
      "properties": {
        "name": {
          "type": "string"
        },
        "cluster": {
          "type": "string"
        }
      },
      "additionalProperties": false
    },
    "TemplateSpec": {
      "type": "object",
      "properties": {
        "repository": {
          "type": "string"
        },
        "path": {
          "type": "string"
        },
        "tag": {
          "type": "string"
        },
        "commit": {
          "type": "string"
        },
        "branch": {
          "type": "string"
        },
        "semver": {
          "type": "string"
        }
      },
      "required": [
        "path"
      ],
      "additionalProperties": false
    },
    "Json": {
      "anyOf": [
        {
          "type": "string"
        },
        {
          "type": "number"
        },
        {
          "type": "boolean"
        },
        {
          "type": "null"
        },
        {
          "type": "array",
          "items": {
            "$ref": "#/definitions/Json"
          }
        },
        {
          "type": "object",
          "additionalProperties": {
            "$ref": "#/definitions/Json"
          }
        }
      ]
    },
    "SecretInput": {
      "type": "object",
      "properties": {
        "name": {
          "type": "string"
        },
        "secret": {
          "$ref": "#/definitions/SecretKey"
        }
      },
      "required": [
        "name",
        "secret"
      ],
      "additionalProperties": false
    },
    "SecretKey": {
      "type": "object",
      "properties": {
        "name": {
          "type": "string"
        },
        "key": {
          "type": "string"
        }
      },
      "required": [
        "name",
        "key"
      ],
      "additionalProperties": false
    },
    "EnvVariable": {
      "type": "object",
      "properties": {
        "name": {
          "type": "string"
        },
        "secret": {
          "$ref": "#/definitions/SecretKey"
        },
        "value": {
          "type": "string"
        },
        "file": {
          "type": "string"
        },
        "inherit": {
          "type": "boolean"
        }
      },
      "required": [
        "name"
      ],
      "additionalProperties": false
    },
    "Taint": {
      "type": "object",
      "properties": {
        "key": {
          "type": "string"
        },
        "value": {
          "type": "string"
        },
        "effect": {
          "type": "string",
          "enum": [
            "NoSchedule",
            "PreferNoSchedule",
            "NoExecute"
          ]
        }
      },
      "required": [
        "key",
        "value",
        "effect"
      ],
      "additionalProperties": false
    },
    "EngineName": {
      "type": "string",
      "enum": [
        "opentofu",
        "terraform"
      ]
    },
    "RolloutSpec": {
      "type": "object",
      "properties": {
        "joinTimeout": {
          "type": "string"
        },
        "minReady": {
          "type": "string"
        },
        "healthTimeout": {
          "type": "string"
        },
        "loadBalancerDelay": {
          "type": "string"
        },
        "deregistrationDelay": {
          "type": "string"
        },
        "singleReplica": {
          "type": "string",
          "enum": [
            "Surge",
            "Evict",
            "Wait"
          ]
        },
        "soak": {
          "type": "string"
        },
        "canary": {
          "type": "boolean"
        },
        "maxSurge": {
          "type": [
            "number",
            "string"
          ]
        },
        "maxUnavailable": {
          "type": [
            "number",
            "string"
          ]
        },
        "etcdSnapshot": {
          "type": "boolean"
        },
        "maxDrainingNodes": {
          "type": "number"
        },
        "forceAfter": {
          "type": "string"
        },
        "gates": {
          "type": "object",
          "properties": {
            "beforeDrain": {
              "$ref": "#/definitions/Gate"
            },
            "beforeDestroy": {
              "$ref": "#/definitions/Gate"
            },
            "metrics": {
              "type": "array",
              "items": {
                "$ref": "#/definitions/MetricGate"
              }
            }
          },
          "required": [
            "metrics"
          ],
          "additionalProperties": false
        },
        "after": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/Upstream"
          }
        }
      },
      "required": [
        "joinTimeout",
        "minReady",
        "healthTimeout",
        "loadBalancerDelay",
        "deregistrationDelay",
        "singleReplica",
        "soak",
        "canary",
        "maxSurge",
        "maxUnavailable",
        "etcdSnapshot",
        "gates",
        "after"
      ],
      "additionalProperties": false
    },
    "Gate": {
      "type": "object",
      "properties": {
        "manual": {
          "type": "boolean"
        },
        "approved": {
          "type": "string"
        },
        "job": {
          "type": "object",
          "additionalProperties": {
            "$ref": "#/definitions/Json"
          }
        }
      },
      "required": [
        "manual"
      ],
      "additionalProperties": false
    },
    "MetricGate": {
      "type": "object",
      "properties": {
        "name": {
          "type": "string"
        },
        "query": {
          "type": "string"
        },
        "min": {
          "type": "number"
        },
        "max": {
          "type": "number"
        },
        "minRatio": {
          "type": "number"
        },
        "maxRatio": {
          "type": "number"
        },
        "for": {
          "type": "string"
        }
      },
      "required": [
        "name",
        "query",
        "for"
      ],
      "additionalProperties": false
    },
    "Upstream": {
      "type": "object",
      "properties": {
        "cluster": {
          "type": "string"
        },
        "pool": {
          "type": "string"
        },
        "for": {
          "type": "string"
        }
      },
      "required": [
        "pool",
        "for"
      ],
      "additionalProperties": false
    },
    "NodeCondition": {
      "type": "object",
      "properties": {
        "type": {
          "type": "string"
        },
        "status": {
          "type": "string",
          "enum": [
            "True",
            "False"
          ]
        },
        "for": {
          "type": "string"
        }
      },
      "required": [
        "type",
        "status",
        "for"
      ],
      "additionalProperties": false
    },
    "TemplatePin": {
      "type": "object",
      "properties": {
        "repository": {
          "type": "string"
        },
        "path": {
          "type": "string"
        },
        "ref": {
          "type": "string"
        },
        "commit": {
          "$ref": "#/definitions/CommitId"
        },
        "fixed": {
          "type": "boolean"
        },
        "content": {
          "$ref": "#/definitions/Hash"
        },
        "plainContent": {
          "$ref": "#/definitions/Hash"
        },
        "contract": {
          "$ref": "#/definitions/Contract"
        }
      },
      "required": [
        "path",
        "ref",
        "fixed",
        "content",
        "contract"
      ],
      "additionalProperties": false
    },
    "CommitId": {
      "type": "string"
    },
    "Contract": {
      "type": "object",
      "properties": {
        "unit": {
          "type": "string",
          "enum": [
            "machine",
            "group"
          ]
        },
        "variables": {
          "type": "array",
          "items": {
            "type": "object",
            "properties": {
              "name": {
                "type": "string"
              },
              "required": {
                "type": "boolean"
              }
            },
            "required": [
              "name",
              "required"
            ],
            "additionalProperties": false
          }
        },
        "inputSchema": {
          "$ref": "#/definitions/Json"
        },
        "imports": {
          "type": "boolean"
        }
      },
      "required": [
        "unit",
        "variables"
      ],
      "additionalProperties": false
    },
    "Labels": {
      "type": "object",
      "additionalProperties": {
        "type": "string"
      }
    },
    "PoolId": {
      "type": "object",
      "properties": {
        "cluster": {
          "type": "string"
        },
        "name": {
          "type": "string"
        }
      },
      "required": [
        "cluster",
        "name"
      ],
      "additionalProperties": false
    },
    "StateSpec": {
      "type": "object",
      "properties": {
        "backend": {
          "type": "string"
        },
        "config": {
          "type": "object",
          "additionalProperties": {
            "$ref": "#/definitions/Json"
          }
        }
      },
      "required": [
        "backend",
        "config"
      ],
      "additionalProperties": false
    },
    "Join": {
      "type": "object",
      "properties": {
        "endpoint": {
          "type": "string"
        },
        "token": {
          "type": "string"
        },
        "certificateKey": {
          "type": "string"
        },
        "expiresAt": {
          "anyOf": [
            {
              "$ref": "#/definitions/Instant"
            },
            {
              "type": "null"
            }
          ]
        },
        "issued": {
          "type": "boolean"
        }
      },
      "required": [
        "token",
        "expiresAt",
        "issued"
      ],
      "additionalProperties": false
    },
    "StackOutputs": {
      "type": "object",
      "additionalProperties": false,
      "properties": {
        "generation": {
          "$ref": "#/definitions/GenerationName"
        },
        "movedTo": {
          "type": "string"
        },
        "plain": {
          "$ref": "#/definitions/Variables"
        },
        "sensitive": {
          "$ref": "#/definitions/Variables"
        },
        "exposed": {
          "type": "array",
          "items": {
            "type": "string"
          }
        },
        "givenPlain": {
          "type": "array",
          "items": {
            "type": "string"
          }
        }
      },
      "required": [
        "generation",
        "plain",
        "sensitive"
      ]
    },
    "Variables": {
      "type": "object",
      "additionalProperties": {
        "$ref": "#/definitions/Json"
      }
    },
    "Outputs": {
      "type": "object",
      "properties": {
        "plain": {
          "$ref": "#/definitions/Variables"
        },
        "sensitive": {
          "$ref": "#/definitions/Variables"
        },
        "exposed": {
          "type": "array",
          "items": {
            "type": "string"
          }
        },
        "givenPlain": {
          "type": "array",
          "items": {
            "type": "string"
          }
        }
      },
      "required": [
        "plain",
        "sensitive"
      ],
      "additionalProperties": false
    },
    "TaskFailure": {
      "type": "object",
      "additionalProperties": false,
      "properties": {
        "task": {
          "type": "string",
          "enum": [
            "apply",
            "check",
            "update",
            "destroy",
            "deleteNodes",
            "snapshotEtcd",
            "promoteMember",
            "removeMember",
            "settleVersion",
            "deleteStrays",
            "deleteState"
          ]
        },
        "count": {
          "type": "number"
        },
        "at": {
          "$ref": "#/definitions/Instant"
        },
        "reason": {
          "$ref": "#/definitions/Reason"
        },
        "message": {
          "type": "string"
        }
      },
      "required": [
        "at",
        "count",
        "message",
        "reason",
        "task"
      ]
    },
    "Rejection": {
      "type": "object",
      "additionalProperties": false,
      "properties": {
        "attempt": {
          "$ref": "#/definitions/Hash"
        },
        "generation": {
          "$ref": "#/definitions/GenerationName"
        },
        "reason": {
          "$ref": "#/definitions/Reason"
        },
        "message": {
          "type": "string"
        }
      },
      "required": [
        "attempt",
        "generation",
        "message",
        "reason"
      ]
    },
    "DrainState": {
      "type": "object",
      "properties": {
        "baselines": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/WorkloadBaseline"
          }
        },
        "surgeReplicas": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/SurgeReplica"
          }
        },
        "stalledSince": {
          "anyOf": [
            {
              "$ref": "#/definitions/Instant"
            },
            {
              "type": "null"
            }
          ]
        }
      },
      "required": [
        "baselines",
        "surgeReplicas",
        "stalledSince"
      ],
      "additionalProperties": false
    },
    "WorkloadBaseline": {
      "type": "object",
      "properties": {
        "workload": {
          "type": "string"
        },
        "title": {
          "type": "string"
        },
        "expectsReplacement": {
          "type": "boolean"
        },
        "emptySince": {
          "$ref": "#/definitions/Instant"
        },
        "since": {
          "$ref": "#/definitions/Instant"
        },
        "replicas": {
          "type": "number"
        },
        "ready": {
          "type": "number"
        },
        "revision": {
          "type": "string"
        },
        "podRevisions": {
          "type": "array",
          "items": {
            "type": "string"
          }
        },
        "wasHealthy": {
          "type": "boolean"
        },
        "restart": {
          "anyOf": [
            {
              "type": "object",
              "properties": {
                "pod": {
                  "type": "string"
                },
                "at": {
                  "$ref": "#/definitions/Instant"
                },
                "made": {
                  "type": "boolean"
                }
              },
              "required": [
                "pod",
                "at",
                "made"
              ],
              "additionalProperties": false
            },
            {
              "type": "null"
            }
          ]
        }
      },
      "required": [
        "workload",
        "title",
        "since",
        "replicas",
        "ready",
        "revision",
        "wasHealthy",
        "restart"
      ],
      "additionalProperties": false
    },
    "SurgeReplica": {
      "type": "object",
      "properties": {
        "workload": {
          "type": "string"
        },
        "pod": {
          "type": "string"
        },
        "target": {
          "$ref": "#/definitions/Scalable"
        },
        "since": {
          "$ref": "#/definitions/Instant"
        },
        "single": {
          "type": [
            "boolean",
            "null"
          ]
        },
        "madeAt": {
          "anyOf": [
            {
              "$ref": "#/definitions/Instant"
            },
            {
              "type": "null"
            }
          ]
        },
        "ending": {
          "type": "boolean"
        }
      },
      "required": [
        "workload",
        "pod",
        "target",
        "since",
        "single",
        "madeAt",
        "ending"
      ],
      "additionalProperties": false
    },
    "Scalable": {
      "type": "object",
      "additionalProperties": false,
      "properties": {
        "namespace": {
          "type": "string"
        },
        "apiVersion": {
          "type": "string"
        },
        "kind": {
          "type": "string"
        },
        "name": {
          "type": "string"
        },
        "uid": {
          "type": "string"
        }
      },
      "required": [
        "apiVersion",
        "kind",
        "name",
        "namespace",
        "uid"
      ]
    },
    "PromotionState": {
      "type": "object",
      "properties": {
        "ready": {
          "anyOf": [
            {
              "type": "object",
              "properties": {
                "generation": {
                  "type": "string"
                },
                "since": {
                  "$ref": "#/definitions/Instant"
                }
              },
              "required": [
                "generation",
                "since"
              ],
              "additionalProperties": false
            },
            {
              "type": "null"
            }
          ]
        },
        "pastBuilds": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/PastBuild"
          }
        },
        "servedBuilds": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/ServedBuild"
          }
        },
        "pairings": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/Pairing"
          }
        }
      },
      "required": [
        "ready",
        "pastBuilds",
        "servedBuilds",
        "pairings"
      ],
      "additionalProperties": false
    },
    "PastBuild": {
      "type": "object",
      "properties": {
        "build": {
          "$ref": "#/definitions/Build"
        },
        "readyMs": {
          "type": [
            "number",
            "null"
          ]
        }
      },
      "required": [
        "build",
        "readyMs"
      ],
      "additionalProperties": false
    },
    "Build": {
      "type": "object",
      "additionalProperties": {
        "$ref": "#/definitions/Hash"
      }
    },
    "ServedBuild": {
      "type": "object",
      "properties": {
        "fingerprint": {
          "$ref": "#/definitions/Hash"
        },
        "stacks": {
          "$ref": "#/definitions/Hash"
        }
      },
      "required": [
        "fingerprint"
      ],
      "additionalProperties": false
    },
    "Pairing": {
      "type": "object",
      "properties": {
        "upstream": {
          "type": "string"
        },
        "setting": {
          "type": "string"
        },
        "own": {
          "$ref": "#/definitions/Hash"
        },
        "from": {
          "$ref": "#/definitions/Hash"
        },
        "to": {
          "$ref": "#/definitions/Hash"
        }
      },
      "required": [
        "upstream",
        "setting"
      ],
      "additionalProperties": false
    },
    "ControlPlaneState": {
      "type": "object",
      "properties": {
        "access": {
          "$ref": "#/definitions/ControlPlaneAccess"
        },
        "memberNames": {
          "type": "object",
          "additionalProperties": {
            "type": "string"
          }
        },
        "departures": {
          "type": "object",
          "additionalProperties": {
            "$ref": "#/definitions/Departure"
          }
        },
        "snapshot": {
          "type": "object",
          "properties": {
            "at": {
              "$ref": "#/definitions/Instant"
            },
            "commit": {
              "type": "string"
            }
          },
          "required": [
            "at"
          ],
          "additionalProperties": false
        },
        "caughtUpSince": {
          "$ref": "#/definitions/Instant"
        },
        "versionUnsettled": {
          "type": "boolean"
        },
        "changedAt": {
          "$ref": "#/definitions/Instant"
        }
      },
      "required": [
        "access",
        "memberNames",
        "departures"
      ],
      "additionalProperties": false
    },
    "ControlPlaneAccess": {
      "type": "object",
      "properties": {
        "endpoint": {
          "type": "string"
        },
        "certificatesSecret": {
          "type": "string"
        }
      },
      "required": [
        "certificatesSecret"
      ],
      "additionalProperties": false
    },
    "Departure": {
      "type": "object",
      "properties": {
        "stage": {
          "type": "string",
          "enum": [
            "Decided",
            "LeavingEndpoint",
            "LeftEndpoint",
            "StoppingApiServer"
          ]
        },
        "since": {
          "$ref": "#/definitions/Instant"
        },
        "fencedAt": {
          "$ref": "#/definitions/Instant"
        }
      },
      "required": [
        "stage",
        "since"
      ],
      "additionalProperties": false
    },
    "Accepted": {
      "type": "object",
      "properties": {
        "spec": {
          "$ref": "#/definitions/AcceptedSpec"
        },
        "source": {
          "$ref": "#/definitions/ConfigSource"
        },
        "file": {
          "type": "string"
        },
        "unread": {
          "type": "array",
          "items": {
            "type": "string"
          }
        },
        "kustomization": {
          "type": "string"
        },
        "beforeKustomize": {
          "type": "boolean",
          "const": true
        },
        "template": {
          "$ref": "#/definitions/TemplatePin"
        },
        "fingerprints": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/Hash"
          },
          "minItems": 1
        },
        "attempt": {
          "$ref": "#/definitions/Hash"
        },
        "versionFrom": {
          "type": "string",
          "enum": [
            "Cluster",
            "Manifest"
          ]
        }
      },
      "required": [
        "spec",
        "source",
        "file",
        "template",
        "fingerprints",
        "attempt"
      ],
      "additionalProperties": false
    },
    "ConfigSource": {
      "type": "object",
      "properties": {
        "repository": {
          "type": "string"
        },
        "branch": {
          "type": "string"
        },
        "path": {
          "type": "string"
        },
        "commit": {
          "$ref": "#/definitions/CommitId"
        },
        "root": {
          "$ref": "#/definitions/CommitId"
        }
      },
      "required": [
        "repository",
        "branch",
        "path",
        "commit"
      ],
      "additionalProperties": false
    },
    "OnCallRequest": {
      "type": "object",
      "additionalProperties": false,
      "properties": {
        "at": {
          "$ref": "#/definitions/Instant"
        },
        "by": {
          "type": "string"
        },
        "reason": {
          "type": "string"
        }
      },
      "required": [
        "at"
      ]
    },
    "Rollout": {
      "type": "object",
      "properties": {
        "from": {
          "$ref": "#/definitions/GenerationName"
        },
        "to": {
          "$ref": "#/definitions/GenerationName"
        },
        "retries": {
          "type": "number"
        },
        "gates": {
          "type": "object",
          "properties": {
            "beforeDrain": {
              "type": "object",
              "properties": {
                "approved": {
                  "type": "boolean"
                },
                "passed": {
                  "type": "boolean"
                }
              },
              "additionalProperties": false
            },
            "beforeDestroy": {
              "type": "object",
              "properties": {
                "approved": {
                  "type": "boolean"
                },
                "passed": {
                  "type": "boolean"
                }
              },
              "additionalProperties": false
            }
          },
          "additionalProperties": false
        },
        "stableWorkloads": {
          "type": "object",
          "additionalProperties": {
            "$ref": "#/definitions/StableWorkload"
          }
        },
        "soak": {
          "$ref": "#/definitions/Soak"
        },
        "canaryPassed": {
          "type": "boolean"
        },
        "quota": {
          "type": "object",
          "properties": {
            "surge": {
              "type": "number"
            },
            "at": {
              "$ref": "#/definitions/Instant"
            }
          },
          "required": [
            "surge",
            "at"
          ],
          "additionalProperties": false
        }
      },
      "required": [
        "from",
        "to",
        "retries",
        "gates"
      ],
      "additionalProperties": false
    },
    "StableWorkload": {
      "type": "object",
      "properties": {
        "revisions": {
          "type": "array",
          "items": {
            "type": "string"
          }
        },
        "replicas": {
          "type": "number"
        },
        "hadFailures": {
          "type": "boolean"
        }
      },
      "required": [
        "revisions",
        "replicas"
      ],
      "additionalProperties": false
    },
    "Soak": {
      "type": "object",
      "properties": {
        "drainedAt": {
          "$ref": "#/definitions/Instant"
        },
        "steadySince": {
          "$ref": "#/definitions/Instant"
        },
        "metrics": {
          "type": "object",
          "additionalProperties": {
            "$ref": "#/definitions/MetricSample"
          }
        },
        "passed": {
          "type": "boolean"
        }
      },
      "required": [
        "drainedAt",
        "steadySince",
        "metrics",
        "passed"
      ],
      "additionalProperties": false
    },
    "MetricSample": {
      "type": "object",
      "properties": {
        "state": {
          "type": "string",
          "enum": [
            "within",
            "breached",
            "noData"
          ]
        },
        "since": {
          "$ref": "#/definitions/Instant"
        },
        "at": {
          "$ref": "#/definitions/Instant"
        },
        "detail": {
          "type": "string"
        }
      },
      "required": [
        "state",
        "since",
        "at",
        "detail"
      ],
      "additionalProperties": false
    },
    "Operation": {
      "type": "object",
      "properties": {
        "generation": {
          "type": "string"
        },
        "task": {
          "$ref": "#/definitions/Task"
        },
        "startedAt": {
          "$ref": "#/definitions/Instant"
        }
      },
      "required": [
        "generation",
        "task",
        "startedAt"
      ],
      "additionalProperties": false
    },
    "Task": {
      "anyOf": [
        {
          "type": "object",
          "additionalProperties": false,
          "properties": {
            "keep": {
              "type": "array",
              "items": {
                "$ref": "#/definitions/Machine"
              }
            },
            "remove": {
              "type": "array",
              "items": {
                "type": "string"
              }
            },
            "bounds": {
              "$ref": "#/definitions/Bounds"
            },
            "targeted": {
              "type": "boolean"
            },
            "endpoint": {
              "type": "array",
              "items": {
                "type": "string"
              }
            },
            "kind": {
              "type": "string",
              "const": "apply"
            },
            "requiredNodes": {
              "type": "number"
            }
          },
          "required": [
            "bounds",
            "keep",
            "kind",
            "remove",
            "requiredNodes",
            "targeted"
          ]
        },
        {
          "type": "object",
          "additionalProperties": false,
          "properties": {
            "keep": {
              "type": "array",
              "items": {
                "$ref": "#/definitions/Machine"
              }
            },
            "remove": {
              "type": "array",
              "items": {
                "type": "string"
              }
            },
            "bounds": {
              "$ref": "#/definitions/Bounds"
            },
            "targeted": {
              "type": "boolean"
            },
            "endpoint": {
              "type": "array",
              "items": {
                "type": "string"
              }
            },
            "kind": {
              "type": "string",
              "const": "check"
            },
            "early": {
              "type": "boolean"
            }
          },
          "required": [
            "bounds",
            "keep",
            "kind",
            "remove",
            "targeted"
          ]
        },
        {
          "type": "object",
          "properties": {
            "kind": {
              "type": "string",
              "const": "update"
            },
            "fingerprint": {
              "$ref": "#/definitions/Hash"
            },
            "spec": {
              "$ref": "#/definitions/AcceptedSpec"
            },
            "template": {
              "$ref": "#/definitions/TemplatePin"
            },
            "destructive": {
              "type": "boolean"
            }
          },
          "required": [
            "kind",
            "fingerprint",
            "spec",
            "template",
            "destructive"
          ],
          "additionalProperties": false
        },
        {
          "type": "object",
          "properties": {
            "kind": {
              "type": "string",
              "const": "destroy"
            },
            "requiredNodes": {
              "type": "number"
            }
          },
          "required": [
            "kind",
            "requiredNodes"
          ],
          "additionalProperties": false
        },
        {
          "type": "object",
          "properties": {
            "kind": {
              "type": "string",
              "const": "deleteNodes"
            },
            "nodes": {
              "type": "array",
              "items": {
                "type": "string"
              }
            }
          },
          "required": [
            "kind",
            "nodes"
          ],
          "additionalProperties": false
        },
        {
          "type": "object",
          "properties": {
            "kind": {
              "type": "string",
              "const": "snapshotEtcd"
            },
            "optional": {
              "type": "boolean"
            }
          },
          "required": [
            "kind",
            "optional"
          ],
          "additionalProperties": false
        },
        {
          "type": "object",
          "properties": {
            "kind": {
              "type": "string",
              "const": "promoteMember"
            },
            "member": {
              "type": "string"
            }
          },
          "required": [
            "kind",
            "member"
          ],
          "additionalProperties": false
        },
        {
          "type": "object",
          "properties": {
            "kind": {
              "type": "string",
              "const": "removeMember"
            },
            "member": {
              "type": "string"
            },
            "successors": {
              "type": "array",
              "items": {
                "type": "string"
              }
            }
          },
          "required": [
            "kind",
            "member",
            "successors"
          ],
          "additionalProperties": false
        },
        {
          "type": "object",
          "properties": {
            "kind": {
              "type": "string",
              "const": "settleVersion"
            },
            "version": {
              "type": "string"
            }
          },
          "required": [
            "kind",
            "version"
          ],
          "additionalProperties": false
        },
        {
          "type": "object",
          "properties": {
            "kind": {
              "type": "string",
              "const": "deleteStrays"
            }
          },
          "required": [
            "kind"
          ],
          "additionalProperties": false
        },
        {
          "type": "object",
          "properties": {
            "kind": {
              "type": "string",
              "const": "deleteState"
            }
          },
          "required": [
            "kind"
          ],
          "additionalProperties": false
        }
      ]
    },
    "FoundStray": {
      "type": "object",
      "properties": {
        "resource": {
          "type": "string"
        },
        "id": {
          "type": "string"
        },
        "madeFor": {
          "type": "string"
        },
        "mayDelete": {
          "type": "boolean"
        }
      },
      "required": [
        "resource",
        "id",
        "madeFor",
        "mayDelete"
      ],
      "additionalProperties": false
    },
    "Restored": {
      "type": "object",
      "properties": {
        "units": {
          "type": "array",
          "items": {
            "type": "string"
          }
        },
        "replace": {
          "type": "boolean"
        },
        "takenOver": {
          "type": "boolean"
        },
        "divergedRef": {
          "type": "string"
        }
      },
      "required": [
        "units"
      ],
      "additionalProperties": false
    },
    "Move": {
      "type": "object",
      "properties": {
        "id": {
          "type": "string"
        },
        "stage": {
          "type": "string",
          "enum": [
            "Claiming",
            "Leaving",
            "Arrived"
          ]
        },
        "other": {
          "$ref": "#/definitions/PoolId"
        },
        "since": {
          "$ref": "#/definitions/Instant"
        }
      },
      "required": [
        "id",
        "stage",
        "other",
        "since"
      ],
      "additionalProperties": false
    },
    "Leak": {
      "type": "object",
      "properties": {
        "name": {
          "type": "string"
        }
      },
      "required": [
        "name"
      ],
      "additionalProperties": false
    },
    "Condition": {
      "anyOf": [
        {
          "$ref": "#/definitions/Wait"
        },
        {
          "type": "object",
          "properties": {
            "type": {
              "type": "string",
              "const": "Info"
            },
            "message": {
              "type": "string"
            }
          },
          "required": [
            "type",
            "message"
          ],
          "additionalProperties": false
        }
      ]
    },
    "Wait": {
      "anyOf": [
        {
          "type": "object",
          "additionalProperties": false,
          "properties": {
            "type": {
              "type": "string",
              "const": "Waiting"
            },
            "needs": {
              "$ref": "#/definitions/Needs"
            },
            "gate": {
              "$ref": "#/definitions/GateName"
            },
            "reason": {
              "$ref": "#/definitions/Reason"
            },
            "message": {
              "type": "string"
            }
          },
          "required": [
            "message",
            "needs",
            "reason",
            "type"
          ]
        },
        {
          "type": "object",
          "additionalProperties": false,
          "properties": {
            "type": {
              "type": "string",
              "const": "Queued"
            },
            "needs": {
              "$ref": "#/definitions/Needs"
            },
            "reason": {
              "$ref": "#/definitions/Reason"
            },
            "message": {
              "type": "string"
            }
          },
          "required": [
            "message",
            "needs",
            "reason",
            "type"
          ]
        },
        {
          "type": "object",
          "additionalProperties": false,
          "properties": {
            "type": {
              "type": "string",
              "const": "Transient"
            },
            "needs": {
              "type": "string",
              "const": "time"
            },
            "reason": {
              "$ref": "#/definitions/Reason"
            },
            "message": {
              "type": "string"
            }
          },
          "required": [
            "message",
            "needs",
            "reason",
            "type"
          ]
        }
      ]
    },
    "Needs": {
      "type": "string",
      "enum": [
        "person",
        "time"
      ]
    },
    "GateName": {
      "type": "string",
      "enum": [
        "beforeDrain",
        "beforeDestroy"
      ]
    },
    "PoolStatus": {
      "type": "object",
      "properties": {
        "cluster": {
          "type": "string"
        },
        "pool": {
          "type": "string"
        },
        "phase": {
          "$ref": "#/definitions/Phase"
        },
        "reason": {
          "$ref": "#/definitions/Reason"
        },
        "message": {
          "type": "string"
        },
        "since": {
          "type": "string"
        },
        "sequence": {
          "type": "number"
        },
        "configCommit": {
          "$ref": "#/definitions/CommitId"
        },
        "template": {
          "anyOf": [
            {
              "$ref": "#/definitions/TemplateStatus"
            },
            {
              "type": "null"
            }
          ]
        },
        "generations": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/GenerationStatus"
          }
        },
        "movedFrom": {
          "type": "string"
        },
        "movedTo": {
          "type": "string"
        },
        "rollout": {
          "$ref": "#/definitions/RolloutStatus"
        },
        "lastChange": {
          "$ref": "#/definitions/AcceptedChange"
        }
      },
      "required": [
        "cluster",
        "pool",
        "phase",
        "reason",
        "message",
        "since",
        "sequence",
        "configCommit",
        "template",
        "generations"
      ],
      "additionalProperties": false
    },
    "Phase": {
      "type": "string",
      "enum": [
        "Waiting",
        "Provisioning",
        "Joining",
        "Draining",
        "Soaking",
        "Retiring",
        "Ready",
        "Scaling",
        "RollingBack",
        "Failed",
        "Invalid",
        "Suspended",
        "Orphaned",
        "Moved",
        "Deleted"
      ]
    },
    "TemplateStatus": {
      "type": "object",
      "properties": {
        "repository": {
          "type": "string"
        },
        "path": {
          "type": "string"
        },
        "ref": {
          "type": "string"
        },
        "commit": {
          "$ref": "#/definitions/CommitId"
        }
      },
      "required": [
        "path",
        "ref"
      ],
      "additionalProperties": false
    },
    "GenerationStatus": {
      "type": "object",
      "properties": {
        "name": {
          "type": "string"
        },
        "role": {
          "type": "string",
          "enum": [
            "goal",
            "outgoing"
          ]
        },
        "size": {
          "type": [
            "number",
            "string"
          ]
        },
        "engine": {
          "type": "object",
          "properties": {
            "name": {
              "type": "string"
            },
            "version": {
              "type": "string"
            }
          },
          "required": [
            "name"
          ],
          "additionalProperties": false
        },
        "template": {
          "$ref": "#/definitions/TemplateStatus"
        },
        "fingerprint": {
          "type": "string"
        }
      },
      "required": [
        "name",
        "role",
        "size",
        "engine",
        "template"
      ],
      "additionalProperties": false
    },
    "RolloutStatus": {
      "type": "object",
      "properties": {
        "generation": {
          "type": "string"
        },
        "steps": {
          "type": "array",
          "items": {
            "type": "object",
            "properties": {
              "phase": {
                "$ref": "#/definitions/Phase"
              },
              "since": {
                "type": "string"
              }
            },
            "required": [
              "phase",
              "since"
            ],
            "additionalProperties": false
          }
        }
      },
      "required": [
        "generation",
        "steps"
      ],
      "additionalProperties": false
    },
    "AcceptedChange": {
      "type": "object",
      "properties": {
        "time": {
          "type": "string"
        },
        "commit": {
          "$ref": "#/definitions/CommitId"
        },
        "fields": {
          "type": "array",
          "items": {
            "type": "string"
          }
        },
        "fingerprint": {
          "type": "string"
        },
        "gates": {
          "type": "array",
          "items": {
            "type": "object",
            "properties": {
              "gate": {
                "type": "string"
              },
              "generation": {
                "type": "string"
              }
            },
            "required": [
              "gate",
              "generation"
            ],
            "additionalProperties": false
          }
        },
        "reviews": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/CommitReview"
          }
        }
      },
      "required": [
        "time",
        "commit",
        "fields"
      ],
      "additionalProperties": false
    },
    "CommitReview": {
      "type": "object",
      "properties": {
        "commit": {
          "$ref": "#/definitions/CommitId"
        },
        "request": {
          "type": "string"
        },
        "approvers": {
          "type": "array",
          "items": {
            "type": "string"
          }
        },
        "signer": {
          "type": "string"
        }
      },
      "required": [
        "commit"
      ],
      "additionalProperties": false
    },
    "KStatus": {
      "type": "string",
      "enum": [
        "Reconciling",
        "Ready",
        "Stalled"
      ]
    },
    "StatusChange": {
      "type": "object",
      "properties": {
        "at": {
          "$ref": "#/definitions/Instant"
        },
        "summary": {
          "type": "string"
        },
        "status": {
          "$ref": "#/definitions/PoolStatus"
        },
        "asker": {
          "$ref": "#/definitions/Asker"
        }
      },
      "required": [
        "at",
        "summary",
        "status"
      ],
      "additionalProperties": false
    },
    "Asker": {
      "type": "object",
      "properties": {
        "by": {
          "type": "string"
        },
        "reason": {
          "type": "string"
        }
      },
      "additionalProperties": false
    },
    "StackRecord": {
      "type": "object",
      "additionalProperties": false,
      "properties": {
        "kind": {
          "type": "string",
          "const": "SharedStack"
        },
        "generations": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/StackGeneration"
          }
        },
        "destructiveChanges": {
          "anyOf": [
            {
              "type": "object",
              "properties": {
                "attempt": {
                  "$ref": "#/definitions/Hash"
                },
                "generation": {
                  "$ref": "#/definitions/GenerationName"
                },
                "description": {
                  "type": "string"
                }
              },
              "required": [
                "attempt",
                "generation",
                "description"
              ],
              "additionalProperties": false
            },
            {
              "type": "null"
            }
          ]
        },
        "format": {
          "type": "number",
          "const": 2
        },
        "cluster": {
          "type": "string"
        },
        "name": {
          "type": "string"
        },
        "revision": {
          "type": "number"
        },
        "accepted": {
          "anyOf": [
            {
              "$ref": "#/definitions/Accepted"
            },
            {
              "type": "null"
            }
          ]
        },
        "specProblem": {
          "anyOf": [
            {
              "type": "object",
              "additionalProperties": false,
              "properties": {
                "refused": {
                  "type": "boolean"
                },
                "reason": {
                  "anyOf": [
                    {
                      "$ref": "#/definitions/FailureCode"
                    },
                    {
                      "type": "string",
                      "const": "ManifestInvalid"
                    }
                  ]
                },
                "message": {
                  "type": "string"
                }
              },
              "required": [
                "message",
                "reason",
                "refused"
              ]
            },
            {
              "type": "null"
            }
          ]
        },
        "lifecycle": {
          "type": "string",
          "enum": [
            "Listed",
            "Orphaned",
            "Deleting"
          ]
        },
        "requests": {
          "type": "object",
          "properties": {
            "pause": {
              "$ref": "#/definitions/OnCallRequest"
            },
            "abort": {
              "$ref": "#/definitions/OnCallRequest"
            },
            "forget": {
              "$ref": "#/definitions/OnCallRequest"
            },
            "cluster": {
              "type": "object",
              "additionalProperties": false,
              "properties": {
                "of": {
                  "type": "string"
                },
                "kind": {
                  "type": "string",
                  "enum": [
                    "pause",
                    "resume"
                  ]
                },
                "sequence": {
                  "type": "number"
                },
                "at": {
                  "$ref": "#/definitions/Instant"
                },
                "by": {
                  "type": "string"
                },
                "reason": {
                  "type": "string"
                }
              },
              "required": [
                "at",
                "kind",
                "of",
                "sequence"
              ]
            },
            "abortedInPause": {
              "$ref": "#/definitions/GenerationName"
            }
          },
          "additionalProperties": false
        },
        "clusterSuspended": {
          "type": "boolean",
          "const": true
        },
        "resumedAt": {
          "anyOf": [
            {
              "$ref": "#/definitions/Instant"
            },
            {
              "type": "null"
            }
          ]
        },
        "target": {
          "anyOf": [
            {
              "$ref": "#/definitions/GenerationName"
            },
            {
              "type": "null"
            }
          ]
        },
        "rollout": {
          "anyOf": [
            {
              "$ref": "#/definitions/Rollout"
            },
            {
              "type": "null"
            }
          ]
        },
        "rejection": {
          "anyOf": [
            {
              "$ref": "#/definitions/Rejection"
            },
            {
              "type": "null"
            }
          ]
        },
        "operation": {
          "anyOf": [
            {
              "$ref": "#/definitions/Operation"
            },
            {
              "type": "null"
            }
          ]
        },
        "owner": {
          "type": "string"
        },
        "finishedGenerations": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/GenerationName"
          }
        },
        "strays": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/FoundStray"
          }
        },
        "recoveries": {
          "type": "number"
        },
        "engineRuns": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/Instant"
          }
        },
        "restored": {
          "$ref": "#/definitions/Restored"
        },
        "move": {
          "$ref": "#/definitions/Move"
        },
        "movedFrom": {
          "$ref": "#/definitions/PoolId"
        },
        "movedTo": {
          "$ref": "#/definitions/PoolId"
        },
        "handedOver": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/GenerationName"
          }
        },
        "leaks": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/Leak"
          }
        },
        "conditions": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/Condition"
          }
        },
        "status": {
          "anyOf": [
            {
              "$ref": "#/definitions/PoolStatus"
            },
            {
              "type": "null"
            }
          ]
        },
        "kstatus": {
          "$ref": "#/definitions/KStatus"
        },
        "unreportedCommit": {
          "$ref": "#/definitions/CommitId"
        },
        "unreportedChange": {
          "$ref": "#/definitions/AcceptedChange"
        },
        "notified": {
          "type": "string"
        },
        "stats": {
          "type": "object",
          "properties": {
            "since": {
              "anyOf": [
                {
                  "$ref": "#/definitions/Instant"
                },
                {
                  "type": "null"
                }
              ]
            },
            "pods": {
              "type": "number"
            }
          },
          "required": [
            "since",
            "pods"
          ],
          "additionalProperties": false
        },
        "outbox": {
          "type": "array",
          "items": {
            "$ref": "#/definitions/StatusChange"
          }
        }
      },
      "required": [
        "accepted",
        "cluster",
        "conditions",
        "destructiveChanges",
        "format",
        "generations",
        "kind",
        "kstatus",
        "leaks",
        "lifecycle",
        "name",
        "operation",
        "outbox",
        "rejection",
        "requests",
        "resumedAt",
        "revision",
        "rollout",
        "specProblem",
        "stats",
        "status",
        "target"
      ]
    },
    "StackGeneration": {
      "type": "object",
      "additionalProperties": false,
      "properties": {
        "conditions": {
          "$ref": "#/definitions/StackConditions"
        },
        "mayHaveImported": {
          "type": "boolean"
        },
        "name": {
          "$ref": "#/definitions/GenerationName"
        },
        "fingerprint": {
          "$ref": "#/definitions/Hash"
        },
        "spec": {
          "$ref": "#/definitions/AcceptedSpec"
        },
        "template": {
          "$ref": "#/definitions/TemplatePin"
        },
        "initialMetadata": {
          "type": "object",
          "properties": {
            "labels": {
              "$ref": "#/definitions/Labels"
            },
            "taints": {
              "type": "array",
              "items": {
                "$ref": "#/definitions/Taint"
              }
            }
          },
          "required": [
            "labels",
            "taints"
          ],
          "additionalProperties": false
        },
        "builtAs": {
          "$ref": "#/definitions/PoolId"
        },
        "backend": {
          "anyOf": [
            {
              "$ref": "#/definitions/StateSpec"
            },
            {
              "type": "null"
            }
          ]
        },
        "join": {
          "anyOf": [
            {
              "$ref": "#/definitions/Join"
            },
            {
              "type": "null"
            }
          ]
        },
        "stackOutputs": {
          "type": "object",
          "additionalProperties": {
            "$ref": "#/definitions/StackOutputs"
          }
        },
        "phase": {
          "type": "string",
          "enum": [
            "Pending",
            "Provisioned",
            "Deleting",
            "Deleted"
          ]
        },
        "served": {
          "type": "boolean"
        },
        "engineVersion": {
          "type": [
            "string",
            "null"
          ]
        },
        "outputs": {
          "anyOf": [
            {
              "$ref": "#/definitions/Outputs"
            },
            {
              "type": "null"
            }
          ]
        },
        "lastFailure": {
          "anyOf": [
            {
              "$ref": "#/definitions/TaskFailure"
            },
            {
              "type": "null"
            }
          ]
        },
        "interruptedApplyId": {
          "type": [
            "string",
            "null"
          ]
        }
      },
      "required": [
        "backend",
        "conditions",
        "engineVersion",
        "fingerprint",
        "initialMetadata",
        "interruptedApplyId",
        "join",
        "lastFailure",
        "name",
        "outputs",
        "phase",
        "served",
        "spec",
        "stackOutputs",
        "template"
      ]
    },
    "StackConditions": {
      "type": "object",
      "additionalProperties": false,
      "properties": {
        "PartiallyApplied": {
          "type": "object",
          "properties": {
            "updatingTo": {
              "$ref": "#/definitions/Hash"
            }
          },
          "additionalProperties": false
        },
        "Failed": {
          "type": "object",
          "additionalProperties": {
            "not": {}
          }
        },
        "Drifted": {
          "$ref": "#/definitions/ReasonAndMessage"
        }
      }
    }
  }
};
