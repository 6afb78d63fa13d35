/**
 * Runs tasks, custom ops and callbacks in the background. Read {@link Worker} first. {@link
 * Workers} starts one whenever the {@code WorkerPool} in the package {@code threads} asks.
 *
 * <p>Each worker is an actor that runs on the user threads. It holds the JVM's lock while it takes
 * work, and never while it runs that work.
 */
package io.muster.actors.worker;
