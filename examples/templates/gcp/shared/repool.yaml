inputs:
  type: object
  required: [project, region]
  definitions:
    cidr: { type: string, pattern: '^[0-9]{1,3}(\.[0-9]{1,3}){3}/([0-9]|[12][0-9]|3[0-2])$' }
  properties:
    project: { type: string, pattern: '^([a-z0-9.-]+:)?[a-z][-a-z0-9]{4,28}[a-z0-9]$' }
    region: { type: string, pattern: '^[a-z]+-[a-z]+[0-9]+$' }
    cidr: { $ref: '#/definitions/cidr' }
    network: { type: string, pattern: '^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$' }
    public_ips: { type: boolean }
    trusted_cidrs: { type: array, items: { $ref: '#/definitions/cidr' } }
    ingress:
      type: array
      items:
        type: object
        required: [port, cidrs]
        additionalProperties: false
        properties:
          port: { type: integer, minimum: 1, maximum: 65535 }
          protocol: { enum: [tcp, udp] }
          cidrs: { type: array, items: { $ref: '#/definitions/cidr' }, minItems: 1 }
