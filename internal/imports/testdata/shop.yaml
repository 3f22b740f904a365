# A made-up API.
openapi: 3.1.0
info: {title: Shop, version: "1"}
servers:
  - url: "{scheme}://api.shop.test/{version}/"
    variables:
      scheme: {default: https}
      version: {default: v2}
  - url: https://sandbox.shop.test/sandbox
paths:
  x-note: not a path
  /orders: &orders
    summary: Orders
    get:
      responses:
        200:
          content:
            application/json:
              schema: {$ref: "schemas/order.yaml", type: [1, nonsense], required: true}
    post: {}
  /returns:
    <<: *orders
    post:
      servers: [{url: /uploads}]
  /orders/{id}:
    $ref: "#/components/pathItems/order"
  /Orders/{orderId}:
    get: {}
  /café:
    servers: [{url: "https://other.shop.test"}]
    get: {}
components:
  pathItems:
    order:
      get: {}
      delete: {}
