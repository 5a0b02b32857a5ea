// @ts-check
// A link on loopback to the server at PGPORT, with a longer round trip.
//
//   slow-link.js MS SECONDS   prints its port, and ends after that long
const net = require('node:net')

const [roundTripMs, seconds] = process.argv.slice(2).map(Number)

const link = net.createServer({ noDelay: true }, client => {
  const server = net.connect({ host: '127.0.0.1', port: Number(process.env.PGPORT), noDelay: true })
  client.on('data', bytes => setTimeout(() => server.write(bytes), roundTripMs))
  server.pipe(client)
  client.on('close', () => server.destroy())
  for (const socket of [client, server]) socket.on('error', () => socket.destroy())
})
link.listen(0, '127.0.0.1', () => console.log(String(/** @type {net.AddressInfo} */ (link.address()).port)))
setTimeout(() => process.exit(), seconds * 1000)
