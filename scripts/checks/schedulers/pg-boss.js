// @ts-check
// A real pg-boss, on the database that the PG* variables name.
//
//   pg-boss.js fill JOBS      creates its schema, and queues that many jobs
//   pg-boss.js work SECONDS   prints "working", and works on them for that long
const PgBoss = require('pg-boss')

const QUEUE = 'renders'
const PAYLOAD = 'private-payload' // in every job, so that a check can look for it in a report

/** @param {PgBoss} boss @param {number} count @returns {Promise<void>} */
async function fill (boss, count) {
  await boss.createQueue(QUEUE)
  for (let first = 0; first < count; first += 5000) {
    await boss.insert(Array.from({ length: Math.min(5000, count - first) }, (_, n) => (
      { name: QUEUE, priority: n % 3, data: { note: `${PAYLOAD}-${first + n}` } })))
  }
}

/** @param {PgBoss} boss @param {number} seconds @returns {Promise<void>} */
async function work (boss, seconds) {
  await boss.work(QUEUE, { pollingIntervalSeconds: 0.5 }, async ([job]) => job.data)
  console.log('working')
  await new Promise(resolve => setTimeout(resolve, seconds * 1000))
}

/** @param {string} task @param {number} amount @returns {Promise<void>} */
async function main (task, amount) {
  const boss = new PgBoss({ database: process.env.PGDATABASE })
  boss.on('error', console.error)
  await boss.start()
  await (task === 'fill' ? fill : work)(boss, amount)
  await boss.stop()
}

main(process.argv[2], Number(process.argv[3]))
