inputs:
  type: object
  required: [subscription_id, resource_group, location]
  definitions:
    cidr: { type: string, pattern: '^[0-9]{1,3}(\.[0-9]{1,3}){3}/([0-9]|[12][0-9]|3[0-2])$' }
  properties:
    subscription_id: { type: string, pattern: '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$' }
    resource_group: { type: string, pattern: '^[-\w.()]{0,89}[-\w()]$' }
    location: { type: string, pattern: '^[a-z][a-z0-9]+$' }
    cidr: { $ref: '#/definitions/cidr' }
    virtual_network_id: { type: string, pattern: '^/subscriptions/[-0-9a-f]{36}/resourceGroups/[^/]+/providers/Microsoft\.Network/virtualNetworks/[^/]+$' }
    security_group_id: { type: string, pattern: '^/subscriptions/[-0-9a-f]{36}/resourceGroups/[^/]+/providers/Microsoft\.Network/networkSecurityGroups/[^/]+$' }
    route_table_id: { type: string, pattern: '^/subscriptions/[-0-9a-f]{36}/resourceGroups/[^/]+/providers/Microsoft\.Network/routeTables/[^/]+$' }
    nat_gateway_id: { type: string, pattern: '^/subscriptions/[-0-9a-f]{36}/resourceGroups/[^/]+/providers/Microsoft\.Network/natGateways/[^/]+$' }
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
    tags:
      type: object
      maxProperties: 45
      propertyNames: { pattern: '^(?![Rr][Ee][Pp][Oo][Oo][Ll]-)[^<>%&\\?/]{1,512}$' }
      additionalProperties: { type: string, maxLength: 256 }
