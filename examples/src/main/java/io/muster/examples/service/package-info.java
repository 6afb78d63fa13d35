/**
 * An example of Muster inside a long-lived service: replicas form an elastic job, and search a text
 * in parallel for each HTTP request. Read {@link Service} first.
 *
 * <p>The HTTP server's threads make the calls. Several calls may run on one rank at once, each on
 * its own thread, so a {@link Shard} is thread-safe.
 */
package io.muster.examples.service;
