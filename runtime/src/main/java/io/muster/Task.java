package io.muster;

import java.io.Serializable;

/**
 * Work that travels to a rank and runs there. What a lambda captures arrives as a copy.
 *
 * @param <T> the result, which travels back as a copy
 */
@FunctionalInterface
public interface Task<T> extends Serializable {
  /**
   * Runs on the target rank alone, or under {@link Job#call} on every rank.
   *
   * @throws Exception to fail the task's event, or the {@link Job#call}
   */
  T call(Rank rank) throws Exception;
}
