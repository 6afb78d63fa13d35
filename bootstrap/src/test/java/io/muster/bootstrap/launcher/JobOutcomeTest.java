package io.muster.bootstrap.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class JobOutcomeTest {
  private final List<String> said = new ArrayList<>();
  private final JobOutcome verdict = new JobOutcome(said::add);

  @Test
  void onlyTheFirstCauseIsPrintedEvenIfItsConsequenceCameSooner() {
    verdict.failAsConsequence("a peer failed");
    verdict.fail(1, "first");
    verdict.fail(2, "second");

    assertThat(verdict.announce()).isEqualTo(1);
    assertThat(said).containsExactly("first");
  }

  @Test
  void aConsequenceIsPrintedWhenTheOnlyDeathWasHandled() {
    verdict.died(1, "died", false);
    verdict.handled(1);
    verdict.finished();
    verdict.failAsConsequence("revoked");

    assertThat(verdict.announce()).isEqualTo(1);
    assertThat(said).containsExactly("died", "revoked");
  }

  @Test
  void aRunThatSucceededOutweighsADeath() {
    verdict.died(1, "died", false);
    verdict.finished();

    assertThat(verdict.announce()).isZero();
  }

  @Test
  void aJobThatNoJvmFinishedHasFailed() {
    verdict.died(0, "died", false);
    verdict.handled(0);

    assertThat(verdict.announce()).isEqualTo(1);
  }

  @Test
  void aServiceSurvivesADeathThatWasHandledBeforeTheProcessWasReaped() {
    verdict.handled(1);
    verdict.died(1, "died", true);
    verdict.finished();

    assertThat(verdict.announce()).isZero();
  }

  @Test
  void aWarningIsPrintedOnce() {
    verdict.warn("careful");
    verdict.warn("careful");

    assertThat(said).containsExactly("careful");
  }
}
