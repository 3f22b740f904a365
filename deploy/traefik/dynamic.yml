http:
  routers:
    api:
      rule: PathPrefix(`/`)
      # Put middlewares that change the path after these, and retry after them too:
      # a check that is sent again is charged again.
      middlewares: [headroom, headroom-reply]
      service: backend

  middlewares:
    headroom:
      forwardAuth:
        address: http://127.0.0.1:8081/v1/auth/forward
        # With true, a client behind a trusted load balancer could send its own
        # X-Forwarded-Uri, and so choose what it pays.
        trustForwardHeader: false
        maxResponseBodySize: 65536
        # Traefik removes the client's headers that match, then adds Headroom's.
        # Each dot also matches the underscore of X_Headroom_Account.
        authResponseHeadersRegex: (?i)^(x.headroom.|x.ratelimit.|x.quota.|ratelimit)

    # forwardAuth gives an allowed call's headers to the backend only. This moves the
    # rate-limit headers to the reply. Without it, clients see them on refusals only.
    # It also drops any upgrade but WebSocket, which would be an unmetered tunnel.
    headroom-reply:
      plugin:
        replyheaders:
          names:
            - X-RateLimit-Window
            - X-RateLimit-Limit
            - X-RateLimit-Remaining
            - X-RateLimit-Reset
            - X-RateLimit-Cost
            - X-Quota-Limit
            - X-Quota-Remaining
            - X-Quota-Reset
            - RateLimit-Policy
            - RateLimit
            - X-Headroom-Would-Refuse
            - X-Headroom-Degraded

  services:
    backend:
      loadBalancer:
        servers:
          - url: http://127.0.0.1:3000
