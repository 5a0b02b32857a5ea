// @ts-check
// A real Graphile Worker, on the database that the PG* variables name.
//
//   graphile-worker.js fill JOBS      creates its schema, and queues that many jobs for tomorrow
//   graphile-worker.js work SECONDS   prints "working", and adds and works on jobs for that long
const { Logger, makeWorkerUtils, run } = require('graphile-worker')

const PAYLOAD = 'private-payload'
const options = { connectionString: 'postgresql://', logger: new Logger(() => () => {}) }

/** @param {number} count @returns {Promise<void>} */
async function fill (count) {
  const utils = await makeWorkerUtils(options)
  await utils.migrate()
  const runAt = new Date(Date.now() + 864e5)
  await utils.addJobs(Array.from({ length: count }, (_, n) => (
    { identifier: 'render', payload: { note: `${PAYLOAD}-${n}` }, runAt })))
  await utils.release()
}

/** @param {number} seconds @returns {Promise<void>} */
async function work (seconds) {
  const runner = await run({ ...options, concurrency: 4, taskList: { render: async () => {} } })
  console.log('working')
  for (const end = Date.now() + seconds * 1000; Date.now() < end;) {
    await runner.addJob('render', { note: PAYLOAD })
    await new Promise(resolve => setTimeout(resolve, 20))
  }
  await runner.stop()
}

(process.argv[2] === 'fill' ? fill : work)(Number(process.argv[3]))
