# Traefik in front of an API, asking Headroom about each call. Routes are in
# dynamic.yml. Traefik looks for that file and plugins-local in its working folder:
#
#   cd deploy/traefik && traefik --configFile=traefik.yml

global:
  checkNewVersion: false
  sendAnonymousUsage: false

entryPoints:
  api:
    address: 127.0.0.1:8000

providers:
  file:
    filename: dynamic.yml

serversTransport:
  maxIdleConnsPerHost: 128

# Read from plugins-local; nothing is downloaded.
experimental:
  abortOnPluginFailure: true
  localPlugins:
    replyheaders:
      moduleName: headroom/replyheaders

accessLog:
  format: json
  fields:
    names:
      # It has the query, which may hold a key.
      RequestPath: drop
