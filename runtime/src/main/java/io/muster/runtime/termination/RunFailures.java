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

/** Decides whether a run that is over has failed, and names the first cause, not its echoes. */
final class RunFailures {
  private RunFailures() {}

  static RunVerdict.End of(
      RankOutcomes outcomes, List<JvmState> states, IntFunction<String> hosts) {
    List<Death> throwers =
        outcomes.deaths().stream().filter(death -> death.thrown() != null).toList();
    for (Death death : throwers) {
      if (!isEcho(death.thrown())) {
        return threw(outcomes, death, hosts);
      }
    }
    for (JvmState state : states) {
      String mismatch = state.mismatch();
      if (mismatch != null) {
        return new RunVerdict.End(mismatch, null, Failure.of(Failure.Type.MISMATCH, mismatch));
      }
    }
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
    return throwers.isEmpty() ? RunVerdict.End.SUCCESS : threw(outcomes, throwers.get(0), hosts);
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
    return "rank %d on %s %s".formatted(id, hosts.apply(death.jvm()), death.how());
  }
}
