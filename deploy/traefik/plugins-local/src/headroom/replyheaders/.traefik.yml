displayName: Reply headers
type: middleware
import: headroom/replyheaders
summary: Moves the named headers from the request to the reply.
testData:
  names: [RateLimit]
