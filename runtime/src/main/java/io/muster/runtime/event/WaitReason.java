package io.muster.runtime.event;

import java.util.List;

/**
 * What a wait is for, as a status or deadlock report shows it. Ranks are given by id.
 *
 * @param waitsFor the ranks that it waits for right now, if known
 * @param involves the ranks that it cannot end without
 * @param anyOf whether a single one of {@code involves} would do
 * @param nearMiss an unreceived message that nearly matches, or empty
 */
public record WaitReason(
    String call, List<Integer> waitsFor, List<Integer> involves, boolean anyOf, String nearMiss) {

  public static WaitReason of(String call, List<Integer> waitsFor) {
    return new WaitReason(call, waitsFor, List.of(), false, "");
  }
}
