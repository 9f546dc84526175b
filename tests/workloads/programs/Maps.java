import java.util.HashMap;
import java.util.TreeMap;

/** Fills and reads two kinds of map, and makes garbage, for about two seconds. */
public class Maps {
    static long fill(java.util.Map<String, Integer> map) {
        for (int i = 0; i < 200_000; i++)
            map.merge("key" + i * 7919 % 50_021, i, Integer::sum);
        return map.size();
    }

    public static void main(String[] arguments) {
        long total = 0;
        for (int round = 0; round < 15; round++)
            total += fill(new HashMap<>()) + fill(new TreeMap<>());
        System.out.println(total);
    }
}
