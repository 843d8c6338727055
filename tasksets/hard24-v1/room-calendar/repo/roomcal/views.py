"""What the displays outside the rooms show."""

from datetime import datetime, time, timedelta


def day_sheet(calendar, room, day):
    """One line for each meeting of the day."""
    midnight = datetime.combine(day, time())
    meetings = calendar.agenda(midnight, midnight + timedelta(days=1), room)
    return [f"{m.start:%H:%M}-{m.end:%H:%M} {m.name}" for m in meetings]


def free_slots(calendar, room, day, opens=time(8), closes=time(18)):
    """The (start, end) times in opening hours at which the room is free."""
    cursor, end = datetime.combine(day, opens), datetime.combine(day, closes)
    slots = []
    for meeting in calendar.agenda(cursor, end, room):
        if meeting.start > cursor:
            slots.append((cursor.time(), meeting.start.time()))
        cursor = max(cursor, meeting.end)
    if cursor < end:
        slots.append((cursor.time(), closes))
    return slots
