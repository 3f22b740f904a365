FROM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make build

FROM alpine:3.22
# backup and restore run Postgres's client programs, which must be as new as the server.
RUN apk add --no-cache ca-certificates postgresql17-client \
 && addgroup -S -g 10001 headroom \
 && adduser -S -u 10001 -G headroom -h /var/lib/headroom headroom \
 && chmod 700 /var/lib/headroom
COPY --from=build /src/bin/headroom /usr/local/bin/headroom

ENV HEADROOM_DATA_DIR=/var/lib/headroom
# Large reports are sorted there, and /tmp may be memory.
ENV TMPDIR=/var/lib/headroom
ENV HEADROOM_LISTEN=0.0.0.0:8080
ENV HEADROOM_CHECK_LISTEN=0.0.0.0:8081
USER 10001:10001
WORKDIR /var/lib/headroom
# It holds the secret key, unless HEADROOM_SECRET_KEY is set.
VOLUME /var/lib/headroom
EXPOSE 8080 8081
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m CMD ["headroom", "health"]
ENTRYPOINT ["headroom"]
CMD ["serve"]
