// A small Express API behind Headroom. Run `npm ci`, then `npm start`.
//
//   HEADROOM_URL    the enforcement listener (default http://127.0.0.1:8081)
//   HEADROOM_TOKEN  from `headroom token create --name example --role service`
//   LISTEN          where to serve (default 127.0.0.1:3000)
//
// Every path answers with the caller's account, except that /fail is a 500 and
// so free, and /rows?count=N costs N units.
import express from 'express';

const { HEADROOM_URL = 'http://127.0.0.1:8081', HEADROOM_TOKEN, LISTEN = '127.0.0.1:3000' } = process.env;
if (!HEADROOM_TOKEN) {
  console.error('Set HEADROOM_TOKEN to the output of: headroom token create --name example --role service');
  process.exit(1);
}

const unavailable = {
  allowed: false,
  status: 503,
  reason: 'unavailable',
  headers: { 'X-Headroom-Reason': 'unavailable', 'Retry-After': '1' },
};

async function ask(path, body) {
  const reply = await fetch(new URL(path, HEADROOM_URL), {
    method: 'POST',
    headers: { Authorization: `Bearer ${HEADROOM_TOKEN}`, 'Content-Type': 'application/json' },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(5000),
  });
  const answer = await reply.json();
  if (!reply.ok) throw new Error(`${reply.status} ${answer.detail}`);
  return answer;
}

// Handlers find the caller in res.locals.caller, and may put the real cost in res.locals.cost.
async function headroom(req, res, next) {
  const decision = await ask('/v1/check', {
    key: req.get('X-API-Key') || req.get('Authorization')?.match(/^Bearer +(.+)/i)?.[1] || '',
    method: req.method,
    path: req.originalUrl.split('?')[0],
    hold_seconds: 600,
  }).catch((error) => {
    console.error(`Headroom could not check a call: ${error.message}`);
    return unavailable;
  });

  const { 'X-Headroom-Account': account = '', 'X-Headroom-Key-Id': keyID = '', ...headers } = decision.headers;
  res.set(headers);
  if (!decision.allowed) {
    const { status, reason } = decision;
    return res.status(status).type('application/problem+json').json({ status, reason });
  }

  res.locals.caller = { account, key_id: keyID };
  res.on('close', () => {
    const cost = res.statusCode >= 500 ? 0 : (res.locals.cost ?? decision.cost);
    if (decision.hold_id && cost !== decision.cost) {
      ask('/v1/settle', { hold_id: decision.hold_id, cost }).catch((error) =>
        console.error(`Headroom could not settle a call, so its estimate stands: ${error.message}`),
      );
    }
  });
  next();
}

const app = express();
app.use(headroom);
app.all('/fail', (req, res) => res.status(500).send('this call is free\n'));
app.get('/rows', (req, res) => {
  if (!/^\d{1,5}$/.test(req.query.count)) return res.status(400).send('count must be a number from 0 to 99999\n');
  res.locals.cost = Number(req.query.count);
  res.json(res.locals.caller);
});
app.use((req, res) => res.json(res.locals.caller));

const [host, port] = LISTEN.split(':');
app.listen(Number(port), host);
