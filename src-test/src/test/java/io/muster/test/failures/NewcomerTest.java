package io.muster.test.failures;

import static io.muster.test.failures.Deaths.awaitDeath;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.actors.node.Node;
import io.muster.actors.spec.Contact;
import io.muster.actors.spec.NodeSpec;
import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.facade.RankFacade;
import io.muster.runtime.group.Incarnation;
import io.muster.runtime.group.Member;
import io.muster.runtime.recovery.PendingGroup;
import io.muster.runtime.recovery.Spawner;
import io.muster.runtime.settings.Settings;
import io.muster.test.LocalJob;
import io.muster.test.launch.Commands;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A real node that was started for a newcomer. Its three founders exist only in its roster: JVM 1
 * died before the spawn, and JVMs 0 and 2 are ranks 0 and 1 of the new world.
 */
class NewcomerTest {
  private static final int SELF = 3;

  private enum Moment {
    BEFORE_ITS_ASSIGNMENT,
    WITH_ITS_ASSIGNMENT,
    IN_ITS_PROGRAM
  }

  @ParameterizedTest
  @EnumSource(Moment.class)
  void onlyTheDeathOfAMemberFailsANewcomersWorldWheneverTheNewsComes(Moment moment) {
    AtomicReference<Set<Integer>> failedAtStart = new AtomicReference<>();
    Spawner.Assignment assignment = assignment();
    try (Node node = newcomer()) {
      Runnable news =
          () -> {
            node.provenDead(1, "died before the spawn");
            node.provenDead(2, "died after the spawn");
          };
      if (moment != Moment.IN_ITS_PROGRAM) {
        news.run();
      }
      if (moment == Moment.BEFORE_ITS_ASSIGNMENT) {
        assertThat(Commands.eventually(() -> node.isDead(2))).isTrue();
      }
      node.runSpawned(
          rank -> {
            failedAtStart.set(rank.world().failedRanks());
            try {
              if (moment == Moment.IN_ITS_PROGRAM) {
                news.run();
              }
              awaitDeath(rank.world(), 1);
              assertThat(rank.isSpawned()).isTrue();
              assertThat(rank.world().rank()).isEqualTo(2);
              assertThat(rank.world().failedRanks()).containsExactly(1);
            } finally {
              // The run can end only once this JVM is the last.
              node.provenDead(0, "was never there");
            }
            assertThat(rank.world().shrink().size()).isOne();
          },
          assignment);
    }
    switch (moment) {
      case BEFORE_ITS_ASSIGNMENT -> assertThat(failedAtStart.get()).containsExactly(1);
      case WITH_ITS_ASSIGNMENT -> assertThat(failedAtStart.get()).isSubsetOf(1);
      case IN_ITS_PROGRAM -> assertThat(failedAtStart.get()).isEmpty();
    }
  }

  private static Node newcomer() {
    ClassLoader loader = NewcomerTest.class.getClassLoader();
    ObjectCodec codec = new ObjectCodec(List.of(), loader, 100);
    Node node =
        Node.start(
            new NodeSpec(
                SELF,
                0,
                "localhost",
                Settings.defaults(),
                codec,
                loader,
                Map.of(),
                null,
                null,
                false));
    node.begin(
        IntStream.range(0, SELF)
            .mapToObj(jvm -> new Contact(jvm, 1, "elsewhere", "elsewhere", 0, "1", "", 0, 0))
            .toList());
    return node;
  }

  private static Spawner.Assignment assignment() {
    PendingGroup pendingGroup =
        new PendingGroup(
            Arrays.asList(
                new Member(0, new Incarnation(0, 0), Member.FIRST_ENDPOINT + 1),
                new Member(2, new Incarnation(2, 0), Member.FIRST_ENDPOINT + 1),
                null),
            List.of(Spawner.FRESH_ID));
    AtomicReference<byte[]> encoded = new AtomicReference<>();
    try (LocalJob job = LocalJob.start(LocalJob.Link.IN_JVM, 1)) {
      job.run(
          rank ->
              encoded.set(
                  ((RankFacade) rank).rankRun().engine().controlCodec().encode(pendingGroup)));
    }
    return new Spawner.Assignment(List.of(new Spawner.Placement(SELF, SELF)), encoded.get());
  }
}
