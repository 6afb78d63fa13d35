/**
 * Reads hostfiles and lists of hosts, and decides which host runs each rank. Read {@link Hostfile}
 * first, and then {@link RankMapping}.
 *
 * <p>The package starts no thread and looks up no name. It runs on the thread that calls, before
 * the job starts.
 */
package io.muster.bootstrap.hosts;
