package io.muster.bootstrap.control;

import io.muster.runtime.status.StatusTable;
import java.util.List;

/** Writes the ranks of one JVM, whose ids are consecutive, for people. */
public final class RankNames {
  private RankNames() {}

  /** Returns {@code 4} or {@code 4-7}. */
  public static String range(List<Integer> ids) {
    return ids.get(0) + (ids.size() == 1 ? "" : "-" + ids.get(ids.size() - 1));
  }

  /** Returns {@code rank 4} or {@code ranks 4-7}. */
  public static String of(List<Integer> ids) {
    return StatusTable.ranks(ids);
  }
}
