package io.muster.runtime.census;

import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.runtime.codec.Fault;
import io.muster.runtime.communicator.Place;
import io.muster.runtime.event.Failure;
import io.muster.runtime.recovery.Death;
import io.muster.runtime.run.Fates;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Decides whether a run that is over has failed, and names the first cause, not its echoes. */
final class Ending {
  private Ending() {}

  static Verdict.End of(Fates fates, List<Tally> tallies, IntFunction<String> hosts) {
    List<Death> throwers = fates.deaths().stream().filter(death -> death.thrown() != null).toList();
    for (Death death : throwers) {
      if (!isEcho(death.thrown())) {
        return threw(fates, death, hosts);
      }
    }
    for (Tally tally : tallies) {
      String mismatch = tally.mismatch();
      if (mismatch != null) {
        return new Verdict.End(mismatch, null, null, Failure.of(Failure.Type.MISMATCH, mismatch));
      }
    }
    for (Map.Entry<Place, Integer> rank : fates.ids().entrySet()) {
      Place place = rank.getKey();
      Death death = fates.deathOf(place);
      if (death != null
          && death.thrown() == null
          && !fates.hasReturned(place)
          && !fates.isHandled(place)) {
        String message = describe(rank.getValue(), death, hosts);
        Failure cause =
            new Failure(Failure.Type.RANK_FAILED, message, List.of(rank.getValue()), null);
        return new Verdict.End(message + ", and no survivor handled that", null, null, cause);
      }
    }
    return throwers.isEmpty() ? Verdict.End.SUCCESS : threw(fates, throwers.get(0), hosts);
  }

  private static boolean isEcho(@Nullable Fault thrown) {
    return thrown != null
        && (thrown.className().equals(RankFailedException.class.getName())
            || thrown.className().equals(RevokedException.class.getName()));
  }

  private static Verdict.End threw(Fates fates, Death death, IntFunction<String> hosts) {
    int id = fates.ids().getOrDefault(death.place(), -1);
    return new Verdict.End(describe(id, death, hosts), death.place(), death.thrown(), null);
  }

  private static String describe(int id, Death death, IntFunction<String> hosts) {
    return "rank %d on %s %s".formatted(id, hosts.apply(death.jvm()), death.how());
  }
}
