/**
 * Tasks and user events. The member that submits a task is its <em>origin</em>, and the member that
 * runs it is its <em>target</em>. Read {@link Submissions} first for the origin's side, and then
 * {@link Tasks} for the target's. {@link Farmer} chooses a target for a task that names none.
 *
 * <p>The protocol runs on whichever thread holds the rank's lock. A task's own code runs on a
 * worker, without the lock.
 */
package io.muster.runtime.task;
