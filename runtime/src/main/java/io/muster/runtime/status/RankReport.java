package io.muster.runtime.status;

import java.util.List;

/**
 * What one thread of one rank is doing. A rank has one report for its program in each run, one for
 * each other thread that waits in a call, or a single one if it is idle.
 *
 * @param state {@code idle}, {@code running}, {@code waiting}, {@code returned} or {@code failed}
 * @param call the call it waits in, with its arguments; otherwise empty
 * @param waitsFor the ids of the ranks it waits for, if known
 * @param line its innermost line of user code, as a stack trace prints it; or empty
 * @param nearMiss an unreceived message that nearly matches the call; or empty
 */
public record RankReport(
    int id,
    String host,
    String state,
    String call,
    long waitedMillis,
    List<Integer> waitsFor,
    String line,
    String nearMiss,
    int pendingReceives,
    int unreceivedMessages,
    int pendingTasks) {}
