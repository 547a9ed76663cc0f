// Package scheduler fetches each stream on its schedule. Any number of workers can share the work.
//
// A slot is one stream at one time of its schedule, and each slot is one job in River, a queue on SQLite or PostgreSQL.
// River hands jobs to workers, retries them after a pause, and puts them back when a worker is stopped. It cannot
// catch up on missed times, make one job wait for another, or quickly tell a dead worker from a slow one. So jobs are
// inserted as pending, which River leaves alone, and this package decides which jobs exist and when they start.
//
// It does so in rounds. Every worker runs a round each second, and whenever one of its jobs ends:
//
//  1. Lock the queue, and read its jobs and the time (queue.go).
//  2. Replace each running job whose heartbeat has stopped (heartbeat.go).
//  3. Add the slots that have come, and those of their inputs. Remove the jobs that are no longer needed, and replace
//     failed ones whose cause may have been fixed (plan.go).
//  4. Start each pending job that has nothing left to wait for (order.go).
//  5. Write these changes, and unlock.
//
// Say that "ads" reads "rates", both run daily, and a worker starts on Wednesday after a stop on Monday night. Its
// first round finds Tuesday's two jobs, adds those of Wednesday and Thursday, and starts Tuesday's "rates". When that
// has succeeded, the next round starts Tuesday's "ads" and Wednesday's "rates", and so on.
//
// These invariants hold:
//
//   - A round is one transaction, and is decided by the project, the queue, the store and the time. So no worker is
//     special, and any may die at any moment.
//   - The queue has each stream's next slot. After a stop, that is where catching up begins.
//   - Besides that, it has only the open slots, the inputs that they wait for, and each stream's last finished slot.
//     So it does not grow.
//   - Jobs are ordered by time, and then inputs before readers. A job waits only for earlier ones, so none waits in
//     a circle.
//   - A job may run twice, as when a worker is wrongly taken for dead. It is the store that commits a slot only once.
package scheduler
