/**
 * An example of windows: a hash table of counters that is spread over all ranks' memory. Read
 * {@link Tally} first, and then {@link CounterTable}.
 *
 * <p>Each rank's thread reads and writes the other ranks' slots, while their programs take no part.
 */
package io.muster.examples.table;
