/**
 * The code in a rank's JVM that the launcher has started. It connects to the host's agent, calls
 * the program's {@code main}, and joins the job when the program calls Muster. Read {@link
 * RankMain} first, and then {@link LaunchedJvm}.
 *
 * <p>The main thread runs the program's {@code main}. A thread in {@link AgentConnection} carries
 * out the agent's messages, and the trace and the profile are each sent by a thread of their own.
 */
package io.muster.bootstrap.launched;
