openapi: 3.1.0
info: {title: A made-up shop, version: "1"}
servers:
  - url: https://api.shop.example/v1
paths:
  /orders:
    get: {}
    post: {}
  /orders/{id}:
    get: {}
  /reports/{id}:
    get: {}
