# Envoy in front of an API, asking Headroom about each call by HTTP ext_authz.
#
#   envoy -c deploy/envoy/envoy.yaml
#
# This file is checked against Envoy's API types, but has not been run by Envoy.

static_resources:
  listeners:
    - name: api
      address:
        socket_address: {address: 127.0.0.1, port_value: 8000}
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: api
                use_remote_address: true
                upgrade_configs:
                  - upgrade_type: websocket
                access_log:
                  - name: envoy.access_loggers.stdout
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.access_loggers.stream.v3.StdoutAccessLog
                      log_format:
                        text_format_source:
                          # NQ leaves out the query, which may hold a key.
                          inline_string: "[%START_TIME%] %REQ(:METHOD)% %PATH(NQ)% %RESPONSE_CODE% %RESPONSE_FLAGS% %REQ(X-HEADROOM-ACCOUNT)%\n"
                route_config:
                  virtual_hosts:
                    - name: api
                      domains: ["*"]
                      routes:
                        - match: {prefix: /}
                          route: {cluster: backend, timeout: 0s}
                # Envoy discards a 503 from Headroom with its headers, so they are put back.
                local_reply_config:
                  mappers:
                    - filter:
                        and_filter:
                          filters:
                            - response_flag_filter: {flags: [UAEX]}
                            - status_code_filter:
                                comparison:
                                  op: EQ
                                  value: {default_value: 503, runtime_key: headroom.unavailable_status}
                      headers_to_add:
                        - header: {key: x-headroom-reason, value: unavailable}
                        - header: {key: retry-after, value: "1"}
                http_filters:
                  # The client's own account headers, in any spelling. ext_authz replaces
                  # only those that Headroom sends, and for a public endpoint it sends none.
                  - name: envoy.filters.http.header_mutation
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.header_mutation.v3.HeaderMutation
                      mutations:
                        request_mutations:
                          - remove_on_match:
                              key_matcher: {contains: headroom}
                  - name: envoy.filters.http.ext_authz
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthz
                      transport_api_version: V3
                      # The default is 403, which tells a client not to try again.
                      status_on_error: {code: ServiceUnavailable}
                      # Envoy sends Authorization by itself. List every other header
                      # of HEADROOM_KEY_SOURCES.
                      allowed_headers:
                        patterns:
                          - exact: x-api-key
                          # A backend may route a POST by the method in one of these.
                          - exact: x-http-method-override
                          - exact: x-http-method
                          - exact: x-method-override
                      # No retry_policy: a check that is sent again is charged again.
                      http_service:
                        server_uri: {uri: "http://headroom", cluster: headroom, timeout: 5s}
                        path_prefix: /v1/auth/envoy
                        # A refusal reaches the client whole. These lists are for allowed calls.
                        authorization_response:
                          allowed_upstream_headers:
                            patterns:
                              - exact: x-headroom-account
                              - exact: x-headroom-key-id
                          allowed_client_headers_on_success:
                            patterns:
                              - prefix: x-ratelimit-
                              - prefix: x-quota-
                              - exact: ratelimit-policy
                              - exact: ratelimit
                              - exact: x-headroom-would-refuse
                              - exact: x-headroom-degraded
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router

  # Envoy keeps connections to both alive by default.
  clusters:
    - name: headroom
      connect_timeout: 1s
      load_assignment:
        cluster_name: headroom
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {address: 127.0.0.1, port_value: 8081}
    - name: backend
      connect_timeout: 5s
      load_assignment:
        cluster_name: backend
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {address: 127.0.0.1, port_value: 3000}
