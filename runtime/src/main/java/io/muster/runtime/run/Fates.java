package io.muster.runtime.run;

import io.muster.runtime.communicator.Member;
import io.muster.runtime.communicator.Place;
import io.muster.runtime.recovery.Death;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one JVM knows of how the ranks of a run have fared. It only grows. */
public final class Fates {
  private final Map<Place, Integer> ids = new LinkedHashMap<>();
  private final Map<Place, Death> deaths = new LinkedHashMap<>();
  private final Set<Place> returned = new LinkedHashSet<>();
  private final Set<Place> handled = new LinkedHashSet<>();

  /** The form that travels. The ranks that began the run are left out, as all know them. */
  public record Summary(
      List<Member> newcomers, List<Death> deaths, List<Place> returned, List<Place> handled) {}

  boolean add(Member member) {
    return ids.putIfAbsent(member.place(), member.id()) == null;
  }

  boolean add(Death death) {
    return deaths.putIfAbsent(death.place(), death) == null;
  }

  void addReturned(Place place) {
    returned.add(place);
  }

  boolean addHandled(Place place) {
    return handled.add(place);
  }

  public void merge(Summary summary) {
    summary.newcomers().forEach(this::add);
    summary.deaths().forEach(this::add);
    returned.addAll(summary.returned());
    handled.addAll(summary.handled());
  }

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

  public Map<Place, Integer> ids() {
    return ids;
  }

  public boolean hasReturned(Place place) {
    return returned.contains(place);
  }

  public boolean isHandled(Place place) {
    return handled.contains(place);
  }

  public @Nullable Death deathOf(Place place) {
    Death own = deaths.get(place);
    return own != null ? own : deaths.get(new Place(place.jvm(), Death.WHOLE_JVM));
  }
}
