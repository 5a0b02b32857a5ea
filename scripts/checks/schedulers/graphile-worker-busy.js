// @ts-check
// A real Graphile Worker whose jobs take time, so that a backlog outlasts the run.
//
//   graphile-worker-busy.js work SECONDS   prints "working", and adds and works on jobs for that long
const { setTimeout: pause } = require('node:timers/promises')
const { Logger, run } = require('graphile-worker')

const PAYLOAD = 'private-payload'
const options = { connectionString: 'postgresql://', logger: new Logger(() => () => {}) }

/** @param {number} seconds @returns {Promise<void>} */
async function work (seconds) {
  const runner = await run({ ...options, concurrency: 4, taskList: { render: () => pause(100) } })
  console.log('working')
  for (const end = Date.now() + seconds * 1000; Date.now() < end;) {
    await runner.addJob('render', { note: PAYLOAD })
    await pause(25)
  }
  await runner.stop()
}

work(Number(process.argv[3]))
