// @ts-check
// A real pg-boss that also sends jobs and does its upkeep, on a store that pg-boss.js has filled.
//
//   pg-boss-busy.js work SECONDS   prints "working", and sends and works on jobs for that long
const PgBoss = require('pg-boss')

const QUEUE = 'renders'
const PAYLOAD = 'private-payload'

/** @param {number} seconds @returns {Promise<void>} */
async function work (seconds) {
  // By default the upkeep comes every two minutes, which a short log would miss.
  const boss = new PgBoss({ database: process.env.PGDATABASE, maintenanceIntervalSeconds: 2 })
  boss.on('error', console.error)
  await boss.start()
  for (let n = 0; n < 4; n++) await boss.work(QUEUE, { pollingIntervalSeconds: 0.5 }, async () => {})
  console.log('working')
  for (const end = Date.now() + seconds * 1000; Date.now() < end;) {
    await boss.send(QUEUE, { note: PAYLOAD })
    await new Promise(resolve => setTimeout(resolve, 125))
  }
  await boss.stop()
}

work(Number(process.argv[3]))
