inputs:
  type: object
  properties:
    network_zone: { type: string }
    cidr: { type: string, pattern: '^[0-9.]+/[0-9]+$' }
    network_id: { type: integer }
    ssh_public_key: { type: string, pattern: '^(ssh|ecdsa|sk)-' }
    ingress:
      type: array
      items:
        type: object
        required: [port, cidrs]
        additionalProperties: false
        properties:
          port: { type: integer, minimum: 1, maximum: 65535 }
          protocol: { enum: [tcp, udp] }
          cidrs: { type: array, items: { type: string, pattern: '^[0-9a-f.:]+/[0-9]+$' }, minItems: 1 }
    api_load_balancer:
      type: object
      additionalProperties: false
      properties:
        public: { type: boolean }
        type: { type: string }
