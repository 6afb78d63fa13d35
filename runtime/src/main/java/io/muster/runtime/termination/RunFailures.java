package io.muster.runtime.termination;

import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.runtime.codec.ExceptionData;
import io.muster.runtime.event.Failure;
import io.muster.runtime.group.Death;
import io.muster.runtime.group.Incarnation;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a run has failed, and names the first cause. When one rank fails, others often
 * throw {@link RankFailedException} or {@link RevokedException} in turn. Those are <em>echoes</em>,
 * and are reported only if there is no other cause.
 */
public final class RunFailures {
  private RunFailures() {}

  /** Judges a run that is over. */
  public static RunVerdict.End of(
      RankOutcomes outcomes, List<JvmState> states, IntFunction<String> hosts) {
    Death thrower = firstThrow(outcomes);
    if (thrower != null && !isEcho(thrower.thrown())) {
      return threw(outcomes, thrower, hosts);
    }
    for (JvmState state : states) {
      Failure loose = state.loose();
      if (loose != null) {
        return new RunVerdict.End(loose.message(), loose.cause(), loose);
      }
    }
    RunVerdict.End death = unhandledDeath(outcomes, hosts);
    if (death != null) {
      return death;
    }
    return thrower == null ? RunVerdict.End.SUCCESS : threw(outcomes, thrower, hosts);
  }

  /** Judges a run that goes on: returns its failure if a rank has thrown and the cause is known. */
  public static RunVerdict.@Nullable End certain(RankOutcomes outcomes, IntFunction<String> hosts) {
    Death thrower = firstThrow(outcomes);
    if (thrower == null) {
      return null;
    }
    return isEcho(thrower.thrown())
        ? unhandledDeath(outcomes, hosts)
        : threw(outcomes, thrower, hosts);
  }

  /** Returns the first throw that is no echo of another rank's failure, or else the first echo. */
  public static @Nullable Death firstThrow(RankOutcomes outcomes) {
    Death echo = null;
    for (Death death : outcomes.deaths()) {
      if (death.thrown() != null && !isEcho(death.thrown())) {
        return death;
      } else if (death.thrown() != null && echo == null) {
        echo = death;
      }
    }
    return echo;
  }

  private static RunVerdict.@Nullable End unhandledDeath(
      RankOutcomes outcomes, IntFunction<String> hosts) {
    for (Map.Entry<Incarnation, Integer> rank : outcomes.ids().entrySet()) {
      Incarnation incarnation = rank.getKey();
      Death death = outcomes.deathOf(incarnation);
      if (death != null
          && death.thrown() == null
          && !outcomes.hasReturned(incarnation)
          && !outcomes.isHandled(incarnation)) {
        String message = describe(rank.getValue(), death, hosts);
        Failure cause =
            new Failure(Failure.Type.RANK_FAILED, message, List.of(rank.getValue()), null);
        return new RunVerdict.End(message + ", and no survivor handled that", null, cause);
      }
    }
    return null;
  }

  /** Returns a line for each program that threw, which a run that does not end would never show. */
  static String thrown(RankOutcomes outcomes, IntFunction<String> hosts) {
    return outcomes.deaths().stream()
        .filter(death -> death.thrown() != null)
        .map(death -> "\n" + threw(outcomes, death, hosts).failure())
        .collect(Collectors.joining());
  }

  private static boolean isEcho(@Nullable ExceptionData thrown) {
    return thrown != null
        && (thrown.className().equals(RankFailedException.class.getName())
            || thrown.className().equals(RevokedException.class.getName()));
  }

  private static RunVerdict.End threw(
      RankOutcomes outcomes, Death death, IntFunction<String> hosts) {
    int id = outcomes.ids().getOrDefault(death.incarnation(), -1);
    return new RunVerdict.End(describe(id, death, hosts), death.thrown(), null);
  }

  private static String describe(int id, Death death, IntFunction<String> hosts) {
    return "rank %s on %s %s".formatted(id, hosts.apply(death.jvm()), death.how());
  }
}
