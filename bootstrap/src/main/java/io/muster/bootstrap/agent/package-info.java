/**
 * Looks after the job on one host. The agent starts that host's JVMs, passes their messages and
 * output on, pings them, and reports their exits to the launcher. Read {@link Agent} first.
 *
 * <p>The agent of the launcher's host runs inside the launcher's process, and any other is a
 * process that starts in {@link AgentMain}. Each JVM has a thread that waits for its exit and one
 * that reads its messages. One more thread pings them all.
 */
package io.muster.bootstrap.agent;
