package dev.verbatim.sim.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class TimelineProperties {
    @Property(tries = 200)
    void eventsFireByTimeThenBySchedulingOrderWhateverIsMovedOrCancelled(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Timeline timeline = new Timeline();
        List<Integer> fired = new ArrayList<>();
        List<Event> events = IntStream.range(0, 100)
                .mapToObj(id -> Event.of(() -> fired.add(id)))
                .toList();
        Map<Integer, Long> due = new LinkedHashMap<>();
        for (int step = 0; step < 400; step++) {
            int id = random.nextInt(events.size());
            due.remove(id);
            if (random.nextInt(4) == 0) {
                timeline.cancel(events.get(id));
            } else {
                due.put(id, random.nextLong(20));
                timeline.schedule(events.get(id), due.get(id));
            }
        }
        while (timeline.fireNext()) {
            assertThat(timeline.now()).isEqualTo(due.get(fired.getLast()));
        }
        assertThat(fired)
                .isEqualTo(due.keySet().stream()
                        .sorted(Comparator.comparing(due::get))
                        .toList());
    }
}
