package io.muster.runtime.termination;

import io.muster.runtime.group.Death;
import io.muster.runtime.group.Incarnation;
import io.muster.runtime.group.Member;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one JVM knows of how the ranks of a run have fared. It only grows. */
public final class RankOutcomes {
  private final Map<Incarnation, Integer> ids = new LinkedHashMap<>();
  private final Map<Incarnation, Death> deaths = new LinkedHashMap<>();
  private final Set<Incarnation> returned = new LinkedHashSet<>();
  private final Set<Incarnation> handled = new LinkedHashSet<>();

  /** The form that travels. The ranks that began the run are left out, as all know them. */
  public record Summary(
      List<Member> newcomers,
      List<Death> deaths,
      List<Incarnation> returned,
      List<Incarnation> handled) {}

  public boolean add(Member member) {
    return ids.putIfAbsent(member.incarnation(), member.id()) == null;
  }

  public boolean add(Death death) {
    return deaths.putIfAbsent(death.incarnation(), death) == null;
  }

  public void addReturned(Incarnation incarnation) {
    returned.add(incarnation);
  }

  public boolean addHandled(Incarnation incarnation) {
    return handled.add(incarnation);
  }

  public void merge(Summary summary) {
    summary.newcomers().forEach(this::add);
    summary.deaths().forEach(this::add);
    returned.addAll(summary.returned());
    handled.addAll(summary.handled());
  }

  /** Returns the form that travels. {@code skip} is the number of ranks that began the run. */
  public Summary summary(int skip) {
    List<Member> newcomers =
        ids.entrySet().stream()
            .skip(skip)
            .map(e -> new Member(e.getValue(), e.getKey(), 0))
            .toList();
    return new Summary(newcomers, deaths(), List.copyOf(returned), List.copyOf(handled));
  }

  /** Returns the deaths in the order heard of. */
  public List<Death> deaths() {
    return List.copyOf(deaths.values());
  }

  public Map<Incarnation, Integer> ids() {
    return ids;
  }

  public boolean hasReturned(Incarnation incarnation) {
    return returned.contains(incarnation);
  }

  public boolean isHandled(Incarnation incarnation) {
    return handled.contains(incarnation);
  }

  public @Nullable Death deathOf(Incarnation incarnation) {
    Death own = deaths.get(incarnation);
    return own != null ? own : deaths.get(new Incarnation(incarnation.jvm(), Death.WHOLE_JVM));
  }

  public boolean hasDeaths() {
    return !deaths.isEmpty();
  }
}
