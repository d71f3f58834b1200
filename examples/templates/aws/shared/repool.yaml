inputs:
  type: object
  required: [region, zones]
  dependencies: { route_table_id: [vpc_id] }
  properties:
    region: { type: string, pattern: '^[a-z]+(-[a-z]+)+-[0-9]+$' }
    zones: { type: array, items: { type: string }, minItems: 1, maxItems: 8, uniqueItems: true }
    cidr: { type: string, pattern: '^[0-9.]+/[0-9]+$' }
    vpc_id: { type: string, pattern: '^vpc-' }
    route_table_id: { type: string, pattern: '^rtb-' }
    public_ips: { type: boolean }
    trusted_cidrs: { type: array, items: { type: string, pattern: '^[0-9.]+/[0-9]+$' } }
    ingress:
      type: array
      items:
        type: object
        required: [port, cidrs]
        additionalProperties: false
        properties:
          port: { type: integer, minimum: 1, maximum: 65535 }
          protocol: { enum: [tcp, udp] }
          cidrs: { type: array, items: { type: string, pattern: '^[0-9.]+/[0-9]+$' }, minItems: 1 }
    tags: { type: object, additionalProperties: { type: string } }
    api_load_balancer:
      type: object
      additionalProperties: false
      properties:
        public: { type: boolean }
        cidrs: { type: array, items: { type: string, pattern: '^[0-9.]+/[0-9]+$' } }
        subnet_ids: { type: array, items: { type: string, pattern: '^subnet-' } }
