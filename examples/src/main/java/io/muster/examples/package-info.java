/**
 * Example programs that use only the public API, and that {@code muster example} runs. Read {@link
 * Hello} first, and then {@link Pi}. Examples that need several classes have packages of their own.
 *
 * <p>Each example's {@code run} is called once for each rank, on that rank's thread. The tasks of
 * {@link Farm} run on worker threads.
 */
package io.muster.examples;
