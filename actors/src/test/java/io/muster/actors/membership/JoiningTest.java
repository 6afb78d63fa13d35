package io.muster.actors.membership;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class JoiningTest {
  private static final long SILENCE_MILLIS = 1000;
  private static final long WAIT_MILLIS = SILENCE_MILLIS / 5;

  /** Member 0 has died, so member 1 is the sponsor. */
  private final SortedSet<Integer> live = new TreeSet<>(List.of(1, 2));

  private final Joining sponsor = new Joining(1, SILENCE_MILLIS);

  @Test
  void memberZeroAndALoneSurvivorFoundTheClusterAtOnce() {
    assertThat(new Joining(0, SILENCE_MILLIS).mayFound(new TreeSet<>(List.of(0, 1)))).isTrue();
    assertThat(sponsor.mayFound(new TreeSet<>(List.of(1)))).isTrue();
  }

  @Test
  void aLaterSponsorWaitsAFifthOfTheTimeoutOnceEveryoneHasSaidThatItIsOutside() {
    sponsor.tickTowardsFounding(SILENCE_MILLIS, live);
    sponsor.onAnswer(2, false);
    assertThat(sponsor.mayFound(live)).isFalse();

    sponsor.tickTowardsFounding(WAIT_MILLIS, live);
    assertThat(sponsor.mayFound(live)).isFalse();
    sponsor.tickTowardsFounding(1, live);
    assertThat(sponsor.mayFound(live)).isTrue();
  }

  @Test
  void noSecondClusterIsFoundedIfAMemberSaysDuringTheWaitThatItHasJoined() {
    sponsor.onAnswer(2, false);
    sponsor.tickTowardsFounding(WAIT_MILLIS, live);
    sponsor.onAnswer(2, true);
    sponsor.tickTowardsFounding(SILENCE_MILLIS, live);

    assertThat(sponsor.mayFound(live)).isFalse();
  }

  @Test
  void aNewcomerThatHasNotAnsweredStartsTheWaitAgain() {
    sponsor.onAnswer(2, false);
    sponsor.tickTowardsFounding(WAIT_MILLIS, live);
    live.add(3);
    sponsor.tickTowardsFounding(1, live);
    sponsor.onAnswer(3, false);
    sponsor.tickTowardsFounding(WAIT_MILLIS, live);

    assertThat(sponsor.mayFound(live)).isFalse();
  }
}
