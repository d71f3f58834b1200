// Generated from schemas/*.json by `npm run generate`. Do not edit.
import type { Json } from "./spec.generated.ts";

/** A field's own default, if it has one, and those within it. */
export type Defaults = { value?: Json; fields?: Record<string, Defaults>; items?: Defaults };

export const POOL_DEFAULTS: Defaults = {
  "fields": {
    "role": {
      "value": "Worker"
    },
    "template": {
      "fields": {
        "path": {
          "value": "."
        }
      }
    },
    "inputs": {
      "value": {}
    },
    "secretInputs": {
      "value": []
    },
    "env": {
      "value": []
    },
    "uses": {
      "value": []
    },
    "labels": {
      "value": {}
    },
    "annotations": {
      "value": {}
    },
    "taints": {
      "value": [],
      "items": {
        "fields": {
          "value": {
            "value": ""
          }
        }
      }
    },
    "engine": {
      "value": {},
      "fields": {
        "name": {
          "value": "opentofu"
        }
      }
    },
    "rollout": {
      "value": {},
      "fields": {
        "joinTimeout": {
          "value": "15m"
        },
        "minReady": {
          "value": "10s"
        },
        "healthTimeout": {
          "value": "10m"
        },
        "loadBalancerDelay": {
          "value": "5s"
        },
        "deregistrationDelay": {
          "value": "3m"
        },
        "singleReplica": {
          "value": "Surge"
        },
        "soak": {
          "value": "5m"
        },
        "canary": {
          "value": false
        },
        "maxSurge": {
          "value": "100%"
        },
        "maxUnavailable": {
          "value": 0
        },
        "etcdSnapshot": {
          "value": true
        },
        "gates": {
          "value": {},
          "fields": {
            "beforeDrain": {
              "fields": {
                "manual": {
                  "value": false
                }
              }
            },
            "beforeDestroy": {
              "fields": {
                "manual": {
                  "value": false
                }
              }
            },
            "metrics": {
              "value": [],
              "items": {
                "fields": {
                  "for": {
                    "value": "1m"
                  }
                }
              }
            }
          }
        },
        "after": {
          "value": [],
          "items": {
            "fields": {
              "for": {
                "value": "0s"
              }
            }
          }
        }
      }
    },
    "healing": {
      "value": {},
      "fields": {
        "enabled": {
          "value": true
        },
        "after": {
          "value": "10m"
        },
        "maxUnhealthy": {
          "value": "40%"
        },
        "interruptions": {
          "value": {},
          "fields": {
            "enabled": {
              "value": true
            },
            "taints": {
              "value": []
            },
            "conditions": {
              "value": [],
              "items": {
                "fields": {
                  "status": {
                    "value": "True"
                  },
                  "for": {
                    "value": "10m"
                  }
                }
              }
            }
          }
        }
      }
    },
    "suspend": {
      "value": false
    },
    "deletionPolicy": {
      "value": "Retain"
    }
  }
};
