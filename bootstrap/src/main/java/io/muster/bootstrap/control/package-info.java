/**
 * Defines the control messages that the launcher, the agents and the JVMs send each other, and the
 * connection that carries them. Ranks' data never goes this way. Read {@link ControlConnection}
 * first. Each kind of conversation is a sealed interface of records, such as {@link ToAgent} and
 * {@link FromAgent}. The launcher wraps a {@link ToJvm} message in a {@code ToAgent} message, and
 * the agent passes it on to the JVM unchanged.
 *
 * <p>Any thread may send. Each connection has a thread that writes, and its owner provides the one
 * thread that receives.
 */
package io.muster.bootstrap.control;
