// @ts-check
// Real pg-boss workers that each send, fetch and complete a job, without a pause.
//
//   pg-boss-flat-out.js WORKERS SECONDS   prints the jobs that they complete in a second
const PgBoss = require('pg-boss')

const QUEUE = 'renders'

/** @param {number} workers @param {number} seconds @returns {Promise<void>} */
async function main (workers, seconds) {
  const boss = new PgBoss({ database: process.env.PGDATABASE, max: workers })
  await boss.start()
  const end = Date.now() + seconds * 1000
  let completed = 0
  await Promise.all(Array.from({ length: workers }, async () => {
    while (Date.now() < end) {
      await boss.send(QUEUE, { note: 'private-payload' })
      const [job] = await boss.fetch(QUEUE)
      await boss.complete(QUEUE, job.id)
      completed++
    }
  }))
  console.log(String(completed / seconds))
  await boss.stop()
}

main(Number(process.argv[2]), Number(process.argv[3]))
