// Package counters decides calls in Redis. It holds the Lua scripts, their
// codec, and every Redis command that Headroom sends.
//
// An account belongs to a shard, which is one hash tag. Callers queue on their
// shard, and a free lane sends what is waiting as one script call; beside a lane
// that is at work, only a full batch. There is no timer, so a lone call waits for
// nothing. A lane's next batch, or its heartbeat, finds out if Redis lost its last.
//
// A lane numbers its batches and has one in flight. The script answers a
// repeated number with its stored reply, so a batch runs once however often it
// is sent. A batch whose callers had to be answered without its reply is
// disowned, which makes the ledger cancel it, and fenced before the lane goes on:
// an empty batch of the same number either fetches that reply or blocks its late arrival.
//
// The same write that charges a batch adds it to the lane's journal, so until
// it is in the ledger a batch is both in Redis and in its node's memory.
package counters
