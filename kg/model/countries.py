"""What countries are called in English, where GeoNames differs or gives only one name."""

COUNTRIES = {
    "AE": ("United Arab Emirates", "UAE", "Emirates"),
    "BA": ("Bosnia and Herzegovina", "Bosnia"),
    "BQ": ("Caribbean Netherlands",),
    "CD": ("DR Congo", "Democratic Republic of the Congo", "DRC"),
    "CG": ("Republic of the Congo", "Congo"),
    "CI": ("Ivory Coast", "Côte d'Ivoire"),
    "CV": ("Cape Verde", "Cabo Verde"),
    "CZ": ("Czechia", "Czech Republic"),
    "GB": ("United Kingdom", "UK", "Britain", "Great Britain"),
    "KR": ("South Korea", "Korea", "Republic of Korea"),
    "LA": ("Laos", "Lao PDR"),
    "MK": ("North Macedonia", "Macedonia"),
    "MM": ("Myanmar", "Burma"),
    "MO": ("Macao", "Macau"),
    "NL": ("Netherlands", "Holland"),
    "PS": ("Palestine", "Palestinian Territories"),
    "RU": ("Russia", "Russian Federation"),
    "SZ": ("Eswatini", "Swaziland"),
    "TL": ("Timor-Leste", "East Timor"),
    "TR": ("Turkey", "Türkiye"),
    "US": ("United States", "USA", "US", "United States of America", "America"),
    "VA": ("Vatican City", "Vatican"),
    "VN": ("Vietnam", "Viet Nam"),
}
"""By ISO code, the name to show first."""
