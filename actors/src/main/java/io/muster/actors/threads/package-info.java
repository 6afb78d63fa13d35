/**
 * Provides the user threads, on which programs, tasks and reducers run. They are separate from
 * Pekko's threads, so user code cannot starve the actors. Read {@link UserThreads} first.
 *
 * <p>Any thread may hand work to that pool. {@link WorkerPool}, which queues tasks and callbacks
 * for the workers, is used only under the JVM's lock.
 */
package io.muster.actors.threads;
