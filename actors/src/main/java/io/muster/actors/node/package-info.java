/**
 * Puts one JVM's part in a job together, and starts and stops it. That part is called a node. Read
 * {@link Node} first. {@link NodeWiring} connects the runtime's engine to the actors, and {@link
 * NodeJob} is the {@code Job} that a user holds.
 *
 * <p>The user's own threads call {@code Node} and {@code Job}. {@link NodeActor} runs on Pekko's
 * dispatcher. The start and the stop each have a thread of their own, and listeners and the
 * dependents of futures run on callback threads.
 */
package io.muster.actors.node;
