package io.muster.runtime.membership;

import java.util.List;

/**
 * One JVM of an elastic job, as it was admitted.
 *
 * @param name what its user calls it; no two live JVMs have the same
 * @param endpoint the address and port at which it takes joins
 * @param ranks the ids of the ranks that it began with
 * @param firstRun the first of the job's collective runs that it has a part in
 * @param contact how to link to it, which only the engine's host reads
 */
public record RosterEntry(
    int jvm, String name, String endpoint, List<Integer> ranks, long firstRun, byte[] contact) {}
