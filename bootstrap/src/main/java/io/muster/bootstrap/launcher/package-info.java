/**
 * Runs one job for the {@code muster} command: prepares the hosts, starts an agent on each, and
 * works out the exit status. Read {@link Launcher} first. Every decision on who is in a launched
 * job and who is dead is made under {@link Supervisor}.
 *
 * <p>The main thread starts the job and waits for its end. The threads of {@link Agents}, and those
 * of this host's own agent, bring reports and ticks to the supervisor, whose one lock guards the
 * job's state.
 */
package io.muster.bootstrap.launcher;
