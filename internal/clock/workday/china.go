package workday

import (
	"time"

	"github.com/6tail/lunar-go/HolidayUtil"
)

var chineseHolidays = map[string]string{
	"元旦节": "New Year's Day", "春节": "Spring Festival", "清明节": "Qingming Festival", "劳动节": "Labour Day",
	"端午节": "Dragon Boat Festival", "中秋节": "Mid-Autumn Festival", "国庆节": "National Day",
	"国庆中秋": "National Day and Mid-Autumn Festival", "抗战胜利日": "Victory Day",
}

// china builds the calendar that the State Council announces each autumn for the
// year ahead. No rule predicts it, so it ends with the last announcement.
func china() country {
	c := country{First: 2002, Weekends: map[string][]weekend{"": saturdayAndSunday}}
	for year := c.First; HolidayUtil.GetHolidayByYmd(year, 10, 1) != nil; year++ {
		c.Last = year
		for e := HolidayUtil.GetHolidaysByYear(year).Front(); e != nil; e = e.Next() {
			h := e.Value.(*HolidayUtil.Holiday)
			s := chineseDay(h.GetDay(), h.GetName())
			if h.IsWork() {
				c.Workdays = append(c.Workdays, s)
			} else {
				c.Holidays = append(c.Holidays, s)
			}
		}
	}
	// The library lacks two make-up days of 2013, which Python's holidays and npm's chinese-days both have.
	c.Workdays = append(c.Workdays, chineseDay("2013-04-07", "清明节"), chineseDay("2013-10-12", "国庆节"))
	return c
}

func chineseDay(text, name string) series {
	date, err := time.Parse(time.DateOnly, text)
	must(err)
	return series{Name: chineseHolidays[name] + " (" + name + ")", Steps: []day{dayOf(date)}}
}
