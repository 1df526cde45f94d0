"""Reading the export of Moodle's Logs report. Nothing here touches the database."""
